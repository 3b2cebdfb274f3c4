#pragma once

#include <string>

#include "base/errors.h"
#include "hbulk/file.h"

namespace hbulk {

// A file whose bytes are in memory.
class BytesFile final : public RandomAccessFile {
 public:
  explicit BytesFile(std::string bytes, std::string name = "")
      : bytes_(std::move(bytes)), name_(std::move(name)) {}

  const std::string& name() const override { return name_; }
  uint64_t size() const override { return bytes_.size(); }
  bool has_cheap_reads() const override { return true; }

  Status ReadAt(uint64_t offset, std::span<char> to) const override {
    if (offset <= bytes_.size() && bytes_.copy(to.data(), to.size(), offset) == to.size())
      return {};
    return IoError("cannot read {}: the file ends too early", name_);
  }

 private:
  std::string bytes_;
  std::string name_;
};

}  // namespace hbulk
