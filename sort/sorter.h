#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "hbulk/resources.h"
#include "sort/memory_run.h"
#include "sort/sorted_reader.h"
#include "sort/spill_file.h"

namespace hbulk {

// An external merge sort. Records gather in memory; when it is full, all threads write them out as
// one sorted run. For any amount of input it keeps within its memory and two file descriptors, as
// long as no record is over a sixteenth of that memory.
class Sorter {
 public:
  // Requires a temporary directory, and a memory and thread count that are not zero.
  explicit Sorter(Resources resources);

  // Copies the records in. Thread-safe.
  Status Add(const RecordBuffer& records);

  // Call after the last Add. If there are too many runs to merge at once, this first merges some
  // into longer ones. Destroy the reader before calling Read again, and before destroying the
  // sorter.
  Result<std::unique_ptr<SortedReader>> Read();

  uint64_t total_weight() const { return total_weight_; }
  uint64_t spilled_bytes() const { return spill_ ? spill_->bytes_written() : 0; }

  // The most times that any record was written to disk. Zero if all records fit in memory.
  size_t merge_passes() const;

 private:
  struct CountedRun {
    Run run;
    size_t passes;
  };

  size_t Threads() const;
  size_t SliceCount() const;
  size_t MemorySliceBytes() const;
  size_t MergeSliceBytes(size_t slices) const;
  size_t FanIn(size_t slices) const;
  size_t PageSize() const;
  Status Spill();
  Status ReduceRuns();
  Result<std::unique_ptr<SliceSource>> Merge(size_t runs, size_t slices) const;

  const Resources resources_;
  std::mutex mutex_;
  std::condition_variable filled_;
  size_t filling_ = 0;  // Calls of Add that are copying, outside the lock.
  uint64_t total_weight_ = 0;
  size_t largest_record_ = 1;
  Status error_;
  std::optional<MemoryRun> memory_;
  std::optional<SpillFile> spill_;
  std::deque<CountedRun> runs_;
};

}  // namespace hbulk
