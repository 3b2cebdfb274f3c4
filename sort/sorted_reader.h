#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <span>

#include "sort/slice.h"

namespace hbulk {

// Hands out sorted records in small batches, while other threads prepare the slices that follow.
// ReadAhead is thread-safe; the other methods are for one thread at a time.
class SortedReader {
 public:
  // The records stay valid as long as the batch. Release it soon: the reader has few slices, and
  // waits when batches hold them all. It must not outlive the reader.
  struct Batch {
    std::span<const Record> records;
    size_t weight = 0;
    std::shared_ptr<const void> slice;
  };

  // Keeps `slices` in memory at once; at least two. Reading fails at the end unless the records
  // weigh `total_weight`, so that a fault in the sorter cannot lose one in silence.
  SortedReader(std::unique_ptr<SliceSource> source, size_t slices, uint64_t total_weight);

  // Loads one more slice and returns true, if there is one and there is room.
  bool ReadAhead();

  // The next records: one at least, and no more than it takes to reach `weight`. None at the end.
  Result<Batch> Next(size_t weight);

  // Passes the next records to `take` for as long as it returns true. The record that it refuses
  // stays unread. Each is valid during that call only. At most one batch may be held meanwhile.
  Status TakeWhile(const std::function<bool(Record)>& take);

 private:
  struct Loaded {
    Slice slice;
    Array<uint64_t> weight_through;  // For each record, its weight and that of all before it.
    Status status;
    bool ready = false;
  };
  using Lock = std::unique_lock<std::mutex>;

  bool LoadOne(Lock& lock);
  Status Load(Loaded& loaded) const;
  Status Advance();

  std::unique_ptr<SliceSource> source_;
  std::vector<Loaded> storage_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Loaded*> free_;
  std::deque<Loaded*> queue_;
  bool exhausted_ = false;

  std::shared_ptr<Loaded> current_;  // Null at the start and at the end.
  size_t position_ = 0;
  uint64_t weight_left_;  // Of the slices after current_.
};

}  // namespace hbulk
