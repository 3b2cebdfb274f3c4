#pragma once

#include <memory>
#include <span>

#include "base/page_memory.h"
#include "sort/slice.h"

namespace hbulk {

// As many records as fit in one block of memory. Records fill it from the bottom and their offsets
// from the top, and the gap keeps room for sorting them.
class MemoryRun {
 public:
  static Result<MemoryRun> Create(size_t capacity);

  // The capacity that `records` use up.
  static size_t Cost(const RecordBuffer& records);

  size_t capacity() const { return capacity_; }
  bool empty() const { return count_ == 0; }
  bool HasRoomFor(const RecordBuffer& records) const;

  // Adding takes two steps so that the copying can be done on many threads at once. Reserve is not
  // thread-safe, and requires room.
  struct Place {
    size_t offset;
    size_t index;
  };
  Place Reserve(const RecordBuffer& records);
  void Fill(Place place, const RecordBuffer& records);

  // Deals the records into buckets of about `slice_bytes`, by splitters sampled from them. Each
  // bucket is sorted only when it is loaded, so that it is still in cache when it is used. The
  // source is valid until the run is changed or dealt again.
  Result<std::unique_ptr<SliceSource>> Deal(size_t slice_bytes, size_t threads);

  void Clear();

 private:
  MemoryRun(PageMemory memory, size_t capacity) : memory_(std::move(memory)), capacity_(capacity) {}

  // The last record's offset comes first. Deal borrows the top 16 bits of each.
  std::span<uint64_t> Offsets() const;
  Array<Record> SampleSplitters(size_t buckets) const;

  PageMemory memory_;
  size_t capacity_;
  size_t bytes_ = 0;
  size_t count_ = 0;
};

}  // namespace hbulk
