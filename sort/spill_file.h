// Sorted runs on disk. However many there are, they share two nameless files:
//
//   pages: whole records end to end, a page optionally one LZ4 block
//   index: for each page, u64 hash of the rest | a record with the key and position of the page's
//          last record, and its PageHandle as payload
//
// The index is on disk too, so that memory does not grow with the input.
#pragma once

#include <string>

#include "base/local_file.h"
#include "sort/slice.h"

namespace hbulk {

struct Run {
  uint64_t pages_begin = 0;
  uint64_t pages_end = 0;
  uint64_t index_begin = 0;
  uint64_t index_end = 0;
  size_t largest_page = 0;
};

class SpillFile {
 public:
  static Result<SpillFile> Create(const std::string& directory, size_t page_size, bool compress);

  // Appends all of `source`, which may be reading from this file, as a new run.
  Result<Run> Write(SliceSource& source, size_t threads);

  // Gives the run's disk space back, where the file system can.
  void Discard(const Run& run) const;

  // Appends the page's records to `raw`. Fails if the page is not as it was written. Thread-safe.
  Status ReadPage(const PageHandle& page, Buffer& stored, Buffer& raw) const;

  uint64_t bytes_written() const { return pages_size_ + index_size_; }

  // Reads one run's index in order, through a small buffer. The file must outlive it.
  class Cursor {
   public:
    Cursor(const SpillFile& file, const Run& run)
        : index_(&file.index_), offset_(run.index_begin), end_(run.index_end) {}

    // The first call moves to the first page.
    Status Next();

    bool done() const { return done_; }
    Record last_record() const { return Record(&buffer_[at_ + sizeof(uint64_t)]); }
    PageHandle page() const { return LoadUnaligned<PageHandle>(last_record().payload().data()); }

   private:
    Status Need(size_t size);

    const LocalFile* index_;
    uint64_t offset_;
    uint64_t end_;
    Buffer buffer_;
    size_t at_ = 0;
    size_t size_ = 0;
    bool done_ = false;
  };

 private:
  struct Pages;

  SpillFile(LocalFile pages, LocalFile index, size_t page_size, bool compress)
      : pages_(std::move(pages)),
        index_(std::move(index)),
        page_size_(page_size),
        compress_(compress) {}

  void Pack(Pages& pages) const;

  LocalFile pages_;
  LocalFile index_;
  size_t page_size_;
  bool compress_;
  uint64_t pages_size_ = 0;
  uint64_t index_size_ = 0;
};

}  // namespace hbulk
