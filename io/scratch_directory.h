#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/local_file.h"
#include "io/file_system.h"

namespace hbulk {

// A private directory for temporary files that need names. It is locked while this object lives,
// and removed with it. Create also removes unlocked scratch directories in the same parent, which
// killed jobs left.
class ScratchDirectory {
 public:
  // `before_clearing` is called with the path of each abandoned directory before it is removed.
  static Result<ScratchDirectory> Create(
      const Path& parent, const std::function<void(const Path&)>& before_clearing = {});

  ScratchDirectory(ScratchDirectory&& other) noexcept { *this = std::move(other); }
  ScratchDirectory& operator=(ScratchDirectory&& other) noexcept;
  ~ScratchDirectory();

  const Path& path() const { return path_; }

 private:
  ScratchDirectory(Path path, LocalFile lock) : path_(std::move(path)), lock_(std::move(lock)) {}

  Path path_;
  std::optional<LocalFile> lock_;
};

}  // namespace hbulk
