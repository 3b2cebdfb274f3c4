// The interfaces through which hbulk reads and writes files. Every error names the file.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hbulk/status.h"

namespace hbulk {

// Bytes read once from start to end. Not thread-safe.
class InputStream {
 public:
  virtual ~InputStream() = default;

  // Returns the number of bytes read, which is below to.size() only at the end.
  virtual Result<size_t> Read(std::span<char> to) = 0;
};

// Thread-safe.
class RandomAccessFile {
 public:
  virtual ~RandomAccessFile() = default;

  virtual const std::string& name() const = 0;
  virtual uint64_t size() const = 0;

  // Fills `to` or fails.
  virtual Status ReadAt(uint64_t offset, std::span<char> to) const = 0;
};

// Not thread-safe.
class OutputStream {
 public:
  virtual ~OutputStream() = default;

  virtual Status Write(std::string_view bytes) = 0;
};

struct FileStatus {
  std::string path;
  bool is_directory = false;
  uint64_t size = 0;  // Zero for a pipe or a device.
  uint32_t mode = 0;
  int64_t modified = 0;  // In milliseconds.

  std::string_view name() const { return std::string_view(path).substr(path.rfind('/') + 1); }
};

// The reading side of a place that holds files. Thread-safe.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  virtual Result<FileStatus> Stat(const std::string& path) const = 0;
  virtual Result<std::vector<FileStatus>> List(const std::string& directory) const = 0;
  virtual Result<std::unique_ptr<InputStream>> OpenStream(const std::string& path) const = 0;
  virtual Result<std::unique_ptr<RandomAccessFile>> Open(const std::string& path) const = 0;

  // Opens a file that was just listed. On a remote file system this saves a round trip.
  virtual Result<std::unique_ptr<RandomAccessFile>> OpenKnown(const FileStatus& file) const {
    return Open(file.path);
  }
};

// Returns `paths` in order, with each directory replaced by the files at any depth below it, sorted
// by name. As in Hadoop, a directory's entries that start with '_' or '.' are left out.
Result<std::vector<FileStatus>> FindFiles(const FileSystem& files,
                                          std::span<const std::string> paths);

Status CopyStream(InputStream& from, OutputStream& to);

// Reads a whole file into memory. A file of more than `limit` bytes is an error.
Result<std::string> ReadSmallFile(const FileSystem& files, const std::string& path, size_t limit);

}  // namespace hbulk
