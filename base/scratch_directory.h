#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/local_file.h"

namespace hbulk {

// A private directory for temporary files that need names. It is locked while this object lives,
// and removed with it. Create also removes unlocked scratch directories in the same parent, which
// killed jobs left.
class ScratchDirectory {
 public:
  // `before_clearing` is called with the path of each abandoned directory before it is removed.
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
