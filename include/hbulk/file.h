// The interfaces through which hbulk reads and writes files. Every error names the file.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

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

  // Whether a small read costs no round trip to a server.
  virtual bool has_cheap_reads() const { return false; }

  // Says that the file is now read from front to back, and that all files which are read so may
  // hold `bytes` of read-ahead together. Zero says that this is over.
  virtual void AllowReadAhead(size_t /*bytes*/) const {}

  // Fills `to` or fails.
  virtual Status ReadAt(uint64_t offset, std::span<char> to) const = 0;
};

// Not thread-safe.
class OutputStream {
 public:
  virtual ~OutputStream() = default;

  virtual Status Write(std::string_view bytes) = 0;
};

Status CopyStream(InputStream& from, OutputStream& to);

}  // namespace hbulk
