#pragma once

#include <memory>

#include "hbulk/file.h"
#include "records/text/separators.h"

namespace hbulk {

// Whole records of one file, which a thread can parse without knowing the rest.
struct Chunk {
  static constexpr size_t kSize = 256 * kKiB;

  Dialect dialect;
  Buffer text;               // Ends with a record end, unless it is empty.
  Array<Marks> marks;        // Empty unless finding the end of `text` needed them.
  size_t lines_skipped = 0;  // Before `text`.

  Status fault;  // Why the file cannot be read past `text`.
};

// Cuts one stream into chunks. It drops a UTF-8 byte order mark. It supplies a missing final
// newline, but in a pipe that is a fault. Not thread-safe.
class ChunkReader {
 public:
  ChunkReader(std::unique_ptr<InputStream> stream, Dialect dialect, size_t max_record_size,
              bool is_pipe = false)
      : stream_(std::move(stream)),
        dialect_(std::move(dialect)),
        max_record_size_(max_record_size),
        is_pipe_(is_pipe) {}

  // SkipLines, lines_skipped, Peek and Begin are for use before the first chunk.
  Status SkipLines(size_t count);
  size_t lines_skipped() const { return lines_skipped_; }
  // Returns some whole lines without consuming them, valid until the next call. Returns no lines at
  // the end of the file, or if the next line is too long.
  Result<std::string_view> Peek();
  // Sets the dialect, and skips the first `size` bytes that Peek returned, which hold `lines`
  // lines.
  void Begin(Dialect dialect, size_t size, size_t lines);

  bool done() const { return done_; }

  // Requires !done().
  Status Next(Chunk& chunk);

 private:
  std::string_view unread() const { return ahead_.view().substr(ahead_used_); }
  bool at_end() const { return stream_ended_ && unread().empty(); }

  Status ReadStream(Buffer& text, size_t wanted);
  Status ReadMore(Buffer& text);
  size_t FindCut(Chunk& chunk, bool is_final) const;
  void Cut(Chunk& chunk, size_t size);

  std::unique_ptr<InputStream> stream_;
  Dialect dialect_;
  size_t max_record_size_;
  bool is_pipe_;
  Buffer ahead_;  // What has been read from the stream, but is in no chunk yet.
  size_t ahead_used_ = 0;
  size_t lines_skipped_ = 0;
  char last_byte_ = '\n';
  bool stream_started_ = false;
  bool stream_ended_ = false;
  bool cut_short_ = false;  // The stream is a pipe, and it ended in the middle of a line.
  bool done_ = false;
};

// The error for a record that is too large to be sorted.
Status RecordTooLarge(size_t max_record_size);

}  // namespace hbulk
