#pragma once

#include <memory>

#include "hbulk/base/file.h"
#include "hbulk/input/separators.h"

namespace hbulk {

// Whole records of one file, which a thread can parse without knowing the rest.
struct Chunk {
  static constexpr size_t kSize = 256 * kKiB;

  Dialect dialect;
  Buffer text;         // Ends with a record end, unless it is empty.
  Array<Marks> marks;  // Empty unless finding the end of `text` needed them. May run on past it.
  size_t lines_skipped = 0;  // Before `text`.

  // Why the file cannot be read past `text`, and how many lines further on the cause lies.
  Status fault;
  size_t fault_line = 0;
};

// Cuts one stream into chunks. It drops a UTF-8 byte order mark and supplies a missing final
// newline. Not thread-safe.
class ChunkReader {
 public:
  ChunkReader(std::unique_ptr<InputStream> stream, Dialect dialect, size_t skip_lines,
              size_t max_record_size)
      : stream_(std::move(stream)),
        dialect_(std::move(dialect)),
        lines_to_skip_(skip_lines),
        max_record_size_(max_record_size) {}

  bool done() const { return done_; }
  uint64_t bytes_read() const { return bytes_read_; }

  // Requires !done().
  Status Next(Chunk& chunk);

 private:
  Status ReadMore(Buffer& text);
  void SkipLines(Chunk& chunk);
  size_t FindCut(Chunk& chunk) const;
  void Fail(Chunk& chunk, size_t cut);

  std::unique_ptr<InputStream> stream_;
  Dialect dialect_;
  size_t lines_to_skip_;
  size_t max_record_size_;
  Buffer rest_;  // What followed the last chunk.
  uint64_t bytes_read_ = 0;
  bool at_end_ = false;
  bool done_ = false;
};

// The error for a record that is too large to be sorted.
Status RecordTooLarge(size_t max_record_size);

}  // namespace hbulk
