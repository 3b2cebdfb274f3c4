#include "sort/spill_file.h"

#include <fcntl.h>
#include <lz4.h>

#include "base/errors.h"
#include "base/hash.h"
#include "base/pipeline.h"

namespace hbulk {
namespace {

constexpr size_t kIndexReadSize = 4 * kKiB;

Status Damaged(const LocalFile& file, uint64_t offset) {
  return IoError("{} came back changed at offset {}; check that disk, or give another --tmp-dir",
                 file.name(), offset);
}

Status WithCure(const Status& status) {
  if (status.code() != Status::Code::kIo) return status;
  return IoError("{}; sorting needs about the input's size there, or give another --tmp-dir",
                 status.message());
}

}  // namespace

// One slice on its way to disk.
struct SpillFile::Pages {
  struct Page {
    PageHandle handle;  // The offset counts from the start of `bytes`.
    Record last;
  };

  Slice slice;
  Buffer bytes;
  Buffer compressed;
  std::vector<Page> list;
  uint64_t offset = 0;
};

Result<SpillFile> SpillFile::Create(const std::string& directory, size_t page_size, bool compress) {
  HB_ASSIGN(LocalFile pages, LocalFile::CreateTemporary(directory));
  HB_ASSIGN(LocalFile index, LocalFile::CreateTemporary(directory));
  return SpillFile(std::move(pages), std::move(index), page_size, compress);
}

void SpillFile::Pack(Pages& pages) const {
  pages.bytes.Clear();
  pages.list.clear();
  const std::span<const Record> records = pages.slice.records;
  for (size_t i = 0; i < records.size();) {
    const size_t start = pages.bytes.size();
    for (; i < records.size() && pages.bytes.size() - start < page_size_; ++i) {
      Record::PrefetchAhead(records, i);
      pages.bytes.Append(records[i].bytes());
    }
    const auto raw_size = static_cast<int>(pages.bytes.size() - start);
    if (compress_) {
      // Room for one byte less than the page, so that a page that does not shrink stays as it is.
      const int size = LZ4_compress_default(&pages.bytes[start], pages.compressed.Resize(raw_size),
                                            raw_size, raw_size - 1);
      if (size > 0) {
        pages.bytes.SetEnd(std::copy_n(pages.compressed.data(), size, &pages.bytes[start]));
      }
    }
    const std::string_view stored = pages.bytes.view().substr(start);
    pages.list.push_back({{start, Hash(stored), static_cast<uint32_t>(stored.size()),
                           static_cast<uint32_t>(raw_size)},
                          records[i - 1]});
  }
}

Result<Run> SpillFile::Write(SliceSource& source, size_t threads) {
  Run run{.pages_begin = pages_size_, .index_begin = index_size_};
  Pipeline pipeline(threads);
  std::vector<Pages> slots(pipeline.slots());
  RecordBuffer entry;
  Buffer index;
  pipeline.SetSource([&](size_t slot) -> Result<size_t> {
    HB_ASSIGN(const bool claimed, source.Claim(slots[slot].slice));
    return claimed ? 1 : 0;
  });
  pipeline.AddParallel([&](size_t slot) -> Status {
    HB_TRY(source.Load(slots[slot].slice));
    Pack(slots[slot]);
    return {};
  });
  pipeline.AddInOrder([&](size_t slot) {
    Pages& pages = slots[slot];
    pages.offset = std::exchange(pages_size_, pages_size_ + pages.bytes.size());
    index.Clear();
    for (Pages::Page& page : pages.list) {
      page.handle.offset += pages.offset;
      run.largest_page = std::max<size_t>(run.largest_page, page.handle.raw_size);
      entry.Clear();
      entry.Add(page.last.key(), {reinterpret_cast<const char*>(&page.handle), sizeof(PageHandle)},
                page.last.position(), 1);
      Put(index.Extend(sizeof(uint64_t)), Hash(entry.bytes()));
      index.Append(entry.bytes());
    }
    return WithCure(
        index_.WriteAt(std::exchange(index_size_, index_size_ + index.size()), index.view()));
  });
  pipeline.AddParallel([&](size_t slot) {
    return WithCure(pages_.WriteAt(slots[slot].offset, slots[slot].bytes.view()));
  });
  HB_TRY(pipeline.Run());
  run.pages_end = pages_size_;
  run.index_end = index_size_;
  return run;
}

void SpillFile::Discard(const Run& run) const {
  fallocate(pages_.descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
            static_cast<off_t>(run.pages_begin),
            static_cast<off_t>(run.pages_end - run.pages_begin));
}

Status SpillFile::ReadPage(const PageHandle& page, Buffer& stored, Buffer& raw) const {
  char* const to = raw.Extend(page.raw_size);
  const bool compressed = page.stored_size != page.raw_size;
  const std::span<char> bytes(compressed ? stored.Resize(page.stored_size) : to, page.stored_size);
  HB_TRY(pages_.ReadAt(page.offset, bytes));
  const auto raw_size = static_cast<int>(page.raw_size);
  if (Hash({bytes.data(), bytes.size()}) != page.hash ||
      (compressed && LZ4_decompress_safe(bytes.data(), to, static_cast<int>(bytes.size()),
                                         raw_size) != raw_size)) {
    return Damaged(pages_, page.offset);
  }
  return {};
}

Status SpillFile::Cursor::Next() {
  at_ += std::exchange(size_, 0);
  done_ = at_ == buffer_.size() && offset_ == end_;
  if (done_) return {};
  HB_TRY(Need(sizeof(uint64_t) + Record::kHeaderSize));
  if (last_record().payload().size() != sizeof(PageHandle)) return Damaged(*index_, offset_);
  size_ = sizeof(uint64_t) + last_record().size();
  HB_TRY(Need(size_));
  if (Hash(last_record().bytes()) != LoadUnaligned<uint64_t>(&buffer_[at_]))
    return Damaged(*index_, offset_);
  return {};
}

// Makes sure that the buffer holds `size` bytes of the current entry.
Status SpillFile::Cursor::Need(size_t size) {
  const size_t held = buffer_.size() - at_;
  if (held >= size) return {};
  if (size - held > end_ - offset_) return Damaged(*index_, offset_);
  buffer_.SetEnd(std::copy(buffer_.begin() + at_, buffer_.end(), buffer_.begin()));
  at_ = 0;
  const size_t count = std::min<uint64_t>(std::max(size - held, kIndexReadSize), end_ - offset_);
  return index_->ReadAt(std::exchange(offset_, offset_ + count), {buffer_.Extend(count), count});
}

}  // namespace hbulk
