#include "io/scratch_directory.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/errors.h"
#include "base/random_name.h"

namespace hbulk {

Result<ScratchDirectory> ScratchDirectory::Create(
    const Path& parent, const std::function<void(const Path&)>& before_clearing) {
  constexpr std::string_view kPrefix = ".hbulk-scratch-";
  const Path path = parent / (std::string(kPrefix) + RandomName());
  if (mkdir(path.text().c_str(), 0700) != 0) {
    return SystemError("create", path)
        .Within("temporary files need a place, which --tmp-dir gives");
  }
  // The file is renamed to "lock" only once it is locked, so that no other job takes this directory
  // for abandoned.
  HB_ASSIGN(LocalFile lock, LocalFile::Open(path / "new-lock", O_RDWR | O_CREAT));
  lock.TryLock();
  ScratchDirectory directory(path, std::move(lock));
  HB_TRY(Rename(path / "new-lock", path / "lock"));

  const auto is_abandoned = [](const Path& other) {
    const Result<LocalFile> its_lock = LocalFile::Open(other / "lock", O_RDWR | O_NOFOLLOW);
    return its_lock.ok() && its_lock->TryLock();
  };
  // On a file system without locks even the new directory looks abandoned, so nothing is cleared.
  const Result<std::vector<FileStatus>> siblings = LocalFiles().List(parent);
  if (!siblings.ok() || is_abandoned(path)) return directory;
  for (const FileStatus& sibling : *siblings) {
    if (sibling.name().starts_with(kPrefix) && is_abandoned(sibling.path)) {
      if (before_clearing) before_clearing(sibling.path);
      (void)RemoveTree(sibling.path);  // It may be another user's.
    }
  }
  return directory;
}

ScratchDirectory& ScratchDirectory::operator=(ScratchDirectory&& other) noexcept {
  std::swap(path_, other.path_);
  lock_.swap(other.lock_);
  return *this;
}

ScratchDirectory::~ScratchDirectory() {
  if (lock_) (void)RemoveTree(path_);  // The next job clears whatever is left.
}

}  // namespace hbulk
