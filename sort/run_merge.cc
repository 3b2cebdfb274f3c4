#include "sort/run_merge.h"

#include "base/errors.h"
#include "base/merge.h"
#include "sort/record_sort.h"

namespace hbulk {
namespace {

using Cursor = SpillFile::Cursor;

struct EndsEarlier {
  bool operator()(const Cursor& a, const Cursor& b) const {
    return a.last_record() < b.last_record();
  }
};

class RunMerge final : public SliceSource {
 public:
  RunMerge(const SpillFile& file, std::vector<Cursor> cursors, size_t slice_bytes)
      : file_(file),
        cursors_(std::move(cursors)),
        merger_(PointersTo(cursors_), EndsEarlier()),
        slice_bytes_(slice_bytes) {}

  Result<bool> Claim(Slice& slice) override {
    if (merger_.done()) return false;
    slice.after.Clear();
    if (!bound_.empty()) slice.after.Add(bound_[0]);
    slice.pages.clear();
    const Cursor* last_taken = nullptr;
    for (size_t bytes = 0; bytes < slice_bytes_ && !merger_.done(); merger_.Restore()) {
      Cursor& cursor = merger_.top();
      last_taken = &cursor;
      slice.pages.push_back(cursor.page());
      bytes += cursor.page().raw_size;
      bound_.Clear();
      bound_.Add(cursor.last_record());
      HB_TRY(cursor.Next());
    }
    // Each other run's next page may begin within the slice. The run that ends the slice has no
    // more records for it, and leaving its page out saves much memory where records are huge.
    for (const Cursor& cursor : cursors_) {
      if (!cursor.done() && &cursor != last_taken) slice.pages.push_back(cursor.page());
    }
    slice.through.Clear();
    slice.through.Add(bound_[0]);
    return true;
  }

  Status Load(Slice& slice) const override {
    // In file order, each run's pages come together and are read in sequence.
    std::ranges::sort(slice.pages, {}, &PageHandle::offset);
    size_t bytes = 0;
    for (const PageHandle& page : slice.pages) bytes += page.raw_size;
    slice.page_bytes.ClearAndTrim(2 * bytes);
    slice.page_bytes.Room(bytes);
    slice.records.Clear();
    for (const PageHandle& page : slice.pages) {
      const char* at = slice.page_bytes.end();
      HB_TRY(file_.ReadPage(page, slice.stored_page, slice.page_bytes));
      Record* const first = slice.records.Room(page.raw_size / Record::kHeaderSize);
      Record* last = first;
      for (; at < slice.page_bytes.end(); at += Record(at).size()) *last++ = Record(at);
      last = std::upper_bound(first, last, slice.through[0]);
      const Record* kept =
          slice.after.empty() ? first : std::upper_bound(first, last, slice.after[0]);
      slice.records.SetEnd(kept == first ? last : std::copy<const Record*>(kept, last, first));
    }
    SortRecords(slice.records, slice.sort_space);
    return {};
  }

 private:
  const SpillFile& file_;
  std::vector<Cursor> cursors_;
  Merger<Cursor, EndsEarlier> merger_;
  size_t slice_bytes_;
  RecordBuffer bound_;  // Where the last slice ended.
};

}  // namespace

Result<std::unique_ptr<SliceSource>> MergeRuns(const SpillFile& file, std::span<const Run> runs,
                                               size_t slice_bytes) {
  std::vector<Cursor> cursors;
  for (const Run& run : runs) HB_TRY(cursors.emplace_back(file, run).Next());
  return std::make_unique<RunMerge>(file, std::move(cursors), slice_bytes);
}

}  // namespace hbulk
