#pragma once

#include <memory>
#include <span>
#include <string>

#include "base/local_file.h"
#include "hbulk/manifest.h"

namespace hbulk {

// A directory that appears whole or not at all. It is built in a hidden sibling, `.NAME.hbulk-tmp`,
// and one rename commits it. A lock in the sibling keeps a second job out. If the lock is free,
// anything in the sibling was left by a killed job, and is cleared.
class OutputDirectory {
 public:
  // Fails unless `path` is absent or empty or, with `overwrite`, is an earlier output of hbulk that
  // holds nothing else and none of `inputs`.
  static Status Check(const std::string& path, bool overwrite, std::span<const FileStatus> inputs);

  // Calls Check, then creates and locks the hidden sibling.
  static Result<std::unique_ptr<OutputDirectory>> Prepare(const std::string& path, bool overwrite,
                                                          std::span<const FileStatus> inputs);

  OutputDirectory(const OutputDirectory&) = delete;
  OutputDirectory& operator=(const OutputDirectory&) = delete;

  // Removes whatever was not committed.
  ~OutputDirectory();

  // Where the files are written until Commit.
  std::string staging() const { return work_ + "/new"; }

  // Requires that the manifest's files are in staging() and synced. Refuses to replace an earlier
  // output with an empty one, since empty input often means that the command feeding a pipe failed.
  Status Commit(const Manifest& manifest, std::span<const std::string> splits);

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

}  // namespace hbulk
