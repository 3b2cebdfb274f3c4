#pragma once

#include <memory>
#include <vector>

#include "hbulk/status.h"
#include "sort/record.h"

namespace hbulk {

// Where a page of a sorted run lies in the spill file.
struct PageHandle {
  uint64_t offset;
  uint64_t hash;  // Of the stored bytes.
  uint32_t stored_size;
  uint32_t raw_size;  // Equal to stored_size if the page is not compressed.
};

// All the records of one range of the sort order: the unit in which threads share out sorting and
// merging. Slices are reused for their memory.
struct Slice {
  // The result of SliceSource::Load.
  Array<Record> records;

  // What SliceSource::Claim planned: either a bucket of records in memory, or pages on disk and the
  // range (after, through] to take from them. Each bound holds one record, or none for no bound.
  size_t bucket = 0;
  std::vector<PageHandle> pages;
  RecordBuffer after;
  RecordBuffer through;

  Buffer page_bytes;  // Holds the records, whether they come from pages or from a bucket.
  Buffer stored_page;
  Buffer sort_space;
};

// Sorted records as a series of slices, in order. A slice may be empty.
class SliceSource {
 public:
  virtual ~SliceSource() = default;

  // Plans the next slice, or returns false at the end. Quick, and not thread-safe.
  virtual Result<bool> Claim(Slice& slice) = 0;

  // Fetches and sorts the records of a claimed slice. Thread-safe.
  virtual Status Load(Slice& slice) const = 0;
};

}  // namespace hbulk
