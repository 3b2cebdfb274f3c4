#pragma once

#include <memory>
#include <span>
#include <string>

#include "base/format.h"
#include "base/local_file.h"
#include "io/file_system.h"
#include "store/write/output.h"

namespace hbulk {

// An output on a local file system. It is built in a hidden sibling, `.NAME.hbulk-tmp`,
// and one rename commits it. A lock in the sibling keeps a second job out. If the lock is free,
// anything in the sibling was left by a killed job, and is cleared.
class OutputDirectory final : public Output {
 public:
  // Fails unless `path` is absent or empty or, with `overwrite`, is an earlier output of hbulk that
  // holds nothing else and none of `inputs`.
  static Status Check(const std::string& path, bool overwrite, std::span<const FileStatus> inputs);

  // Calls Check, then creates and locks the hidden sibling.
  static Result<std::unique_ptr<OutputDirectory>> Prepare(const std::string& path, bool overwrite,
                                                          std::span<const FileStatus> inputs);

  OutputDirectory(const OutputDirectory&) = delete;
  OutputDirectory& operator=(const OutputDirectory&) = delete;

  ~OutputDirectory() override;

  std::string staging() const override { return work_ + "/new"; }

  // Refuses to replace an earlier output with an empty one, since empty input often means that the
  // command feeding a pipe failed.
  Status Commit(const Manifest& manifest, std::span<const std::string> splits,
                std::span<const ForeignFile> foreign) override;

 private:
  OutputDirectory(std::string path, std::string work, LocalFile lock, bool overwrite)
      : path_(std::move(path)),
        work_(std::move(work)),
        lock_(std::move(lock)),
        overwrite_(overwrite) {}

  std::string path_;
  std::string work_;
  LocalFile lock_;
  bool overwrite_;
};

// The name under which `path` is written until one rename commits it.
inline Path HiddenSibling(const Path& path) {
  return path.Sibling(StrFormat(".{}.hbulk-tmp", path.name()));
}

// Moves each of `foreign` into `directory`, and creates the families' subdirectories.
Status MoveForeignFiles(const FileSystem& files, std::span<const Output::ForeignFile> foreign,
                        const Path& directory);

}  // namespace hbulk
