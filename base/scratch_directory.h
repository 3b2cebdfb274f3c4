#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/local_file.h"

namespace hbulk {

// A private directory for temporary files that need names, removed with this object. It is locked
// meanwhile, so that making another beside it can clear those that killed jobs left.
class ScratchDirectory {
 public:
  // `before_clearing` is shown each of those.
  static Result<ScratchDirectory> Create(
      const std::string& parent,
      const std::function<void(const std::string&)>& before_clearing = {});

  ScratchDirectory(ScratchDirectory&& other) noexcept { *this = std::move(other); }
  ScratchDirectory& operator=(ScratchDirectory&& other) noexcept;
  ~ScratchDirectory();

  const std::string& path() const { return path_; }

 private:
  ScratchDirectory(std::string path, LocalFile lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}

  std::string path_;
  std::optional<LocalFile> lock_;
};

}  // namespace hbulk
