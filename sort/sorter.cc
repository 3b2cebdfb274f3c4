#include "sort/sorter.h"

#include <algorithm>

#include "base/context.h"
#include "base/errors.h"
#include "base/pipeline.h"
#include "sort/run_merge.h"

namespace hbulk {
namespace {

// Large enough to keep the number of buckets low, and small enough to stay in cache.
constexpr size_t kBestSliceBytes = kMiB;

// At worst, with tiny records, a slice in use takes this multiple of its records' bytes.
constexpr size_t kSliceExpansion = 3;

// A slice reads this many pages from each run, of which one is wasted on the boundary.
constexpr size_t kBestPagesPerRun = 16;
constexpr size_t kMinPagesPerRun = 3;

}  // namespace

Sorter::Sorter(Resources resources) : resources_(std::move(resources)) {}

// Each thread holds two slices, and a slice holds a few whole records however large they are.
size_t Sorter::Threads() const {
  return std::clamp<size_t>(resources_.memory / 32 / largest_record_, 1, resources_.threads);
}

// One slice is being read while another is loaded. More threads load more slices ahead.
size_t Sorter::SliceCount() const { return Threads() == 1 ? 2 : 3 + Threads() / 4; }

// While memory is full of records, an eighth of it is left for the slices being spilled or read.
size_t Sorter::MemorySliceBytes() const {
  const size_t slices = std::max(SliceCount(), Pipeline::SlotsFor(Threads()));
  return std::min(kBestSliceBytes, resources_.memory / 8 / slices / 3);
}

// Once everything is on disk, all the memory is for slices.
size_t Sorter::MergeSliceBytes(size_t slices) const {
  return resources_.memory / slices / kSliceExpansion;
}

// How many of the first runs can be merged at once, for a consumer that holds `slices` slices.
size_t Sorter::FanIn(size_t slices) const {
  size_t count = 0;
  for (size_t bytes = 0; count < runs_.size(); ++count) {
    // One huge page in a run does not make its other pages larger.
    bytes += runs_[count].run.largest_page + (kMinPagesPerRun - 1) * PageSize();
    if (count >= 2 && bytes > MergeSliceBytes(slices)) break;
  }
  return count;
}

size_t Sorter::PageSize() const {
  return std::clamp(resources_.memory / 8192, 8 * kKiB, 128 * kKiB);
}

size_t Sorter::merge_passes() const {
  return runs_.empty() ? 0 : std::ranges::max(runs_, {}, &CountedRun::passes).passes;
}

Status Sorter::Add(const RecordBuffer& records) {
  if (records.empty()) return {};
  const size_t largest = records.LargestSize();
  std::unique_lock lock(mutex_);
  largest_record_ = std::max(largest_record_, largest);
  while (error_.ok() && !(memory_ && memory_->HasRoomFor(records))) {
    if (filling_ > 0) {
      filled_.wait(lock);
    } else if (memory_ && !memory_->empty()) {
      error_ = CatchOutOfMemory([&] { return Spill(); });
    } else {
      const size_t capacity = std::max(resources_.memory / 8 * 7, MemoryRun::Cost(records));
      memory_.reset();
      HB_ASSIGN(memory_, MemoryRun::Create(capacity));
    }
  }
  HB_TRY(error_);
  const MemoryRun::Place place = memory_->Reserve(records);
  total_weight_ += records.weight();
  ++filling_;
  lock.unlock();
  memory_->Fill(place, records);
  lock.lock();
  if (--filling_ == 0) filled_.notify_all();
  return {};
}

Status Sorter::Spill() {
  if (!spill_) {
    HB_ASSIGN(spill_,
              SpillFile::Create(resources_.TmpDirOrHere(), PageSize(), resources_.compress_spills));
  }
  HB_ASSIGN(const auto source, memory_->Deal(MemorySliceBytes(), Threads()));
  HB_ASSIGN(const Run run, spill_->Write(*source, Threads()));
  runs_.push_back({run, 1});
  memory_->Clear();
  return {};
}

// Merges the first `runs` runs, for a consumer that holds `slices` slices.
Result<std::unique_ptr<SliceSource>> Sorter::Merge(size_t runs, size_t slices) const {
  std::vector<Run> inputs;
  inputs.reserve(runs);
  size_t boundary = 0;
  for (size_t i = 0; i < runs; ++i) boundary += inputs.emplace_back(runs_[i].run).largest_page;
  const size_t allowed = MergeSliceBytes(slices) - std::min(MergeSliceBytes(slices), boundary);
  const size_t wanted = std::max(2 * kBestSliceBytes, kBestPagesPerRun * runs * PageSize());
  return MergeRuns(*spill_, inputs, std::clamp(allowed, PageSize(), wanted));
}

Status Sorter::ReduceRuns() {
  const uint64_t start = spill_->bytes_written();
  while (FanIn(SliceCount()) < runs_.size()) {
    ReportProgress({"merging", spill_->bytes_written() - start, 0});
    // Writing holds each slice twice: as records and as pages. Huge records leave room for one.
    const size_t threads = FanIn(SliceCount()) > 2 ? Threads() : 1;
    const size_t write_slices = Pipeline::SlotsFor(threads) * 4 / 3;
    // The oldest runs are the shortest. Take no more of them than needed.
    const size_t count = std::min(FanIn(write_slices), runs_.size() - FanIn(SliceCount()) + 1);
    HB_ASSIGN(const auto source, Merge(count, write_slices));
    CountedRun merged{};
    HB_ASSIGN(merged.run, spill_->Write(*source, threads));
    for (size_t i = 0; i < count; ++i, runs_.pop_front()) {
      merged.passes = std::max(merged.passes, runs_.front().passes + 1);
      spill_->Discard(runs_.front().run);
    }
    runs_.push_back(merged);
  }
  return {};
}

Result<std::unique_ptr<SortedReader>> Sorter::Read() {
  HB_TRY(error_);
  std::unique_ptr<SliceSource> source;
  if (spill_) {
    if (memory_ && !memory_->empty()) HB_TRY(Spill());
    memory_.reset();
    HB_TRY(ReduceRuns());
    HB_ASSIGN(source, Merge(runs_.size(), SliceCount()));
  } else {
    if (!memory_) {
      HB_ASSIGN(memory_, MemoryRun::Create(kKiB));
    }
    HB_ASSIGN(source, memory_->Deal(MemorySliceBytes(), Threads()));
  }
  return std::make_unique<SortedReader>(std::move(source), SliceCount(), total_weight_);
}

}  // namespace hbulk
