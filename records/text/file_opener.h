#pragma once

#include <atomic>
#include <deque>
#include <future>
#include <mutex>
#include <span>

#include "records/input_files.h"
#include "records/text/text_stream.h"

namespace hbulk {

// Opens a job's text files in order. Opening a small file, and unpacking it, is most of the work of
// reading it, so idle threads may do that ahead of time. Thread-safe.
class FileOpener {
 public:
  // `file_system`, `files` and `raw_bytes` must outlive the opener and its streams. `first` is
  // null, or the first file's stream.
  FileOpener(const FileSystem& file_system, std::span<const FileStatus> files, std::string charset,
             std::atomic<uint64_t>& raw_bytes, std::unique_ptr<InputStream> first)
      : file_system_(file_system),
        files_(files),
        charset_(std::move(charset)),
        raw_bytes_(raw_bytes),
        first_(std::move(first)) {}

  // Requires that a file is left.
  Result<TextStream> Next();

  // Opens one more file, or returns false if there is none that is worth it.
  bool OpenAhead();

 private:
  Result<TextStream> Open(const FileStatus& file);

  const FileSystem& file_system_;
  std::span<const FileStatus> files_;
  std::string charset_;
  std::atomic<uint64_t>& raw_bytes_;
  std::unique_ptr<InputStream> first_;
  std::mutex mutex_;
  size_t started_ = 0;
  std::deque<std::future<Result<TextStream>>> ahead_;
};

}  // namespace hbulk
