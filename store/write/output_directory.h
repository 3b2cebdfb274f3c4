#pragma once

#include <memory>
#include <span>
#include <string>

#include "base/local_file.h"
#include "hbulk/manifest.h"

namespace hbulk {

// A directory that appears whole or not at all. It is built in a hidden sibling, `.NAME.hbulk-tmp`,
// and one rename commits it. A lock on the sibling keeps a second job out, and tells what a killed
// job left, which is cleared, from the work of a live one.
class OutputDirectory {
 public:
  // Fails unless `path` is absent or empty or, with `overwrite`, is an earlier output of hbulk that
  // holds nothing else and none of `inputs`.
  static Status Check(const std::string& path, bool overwrite, std::span<const FileStatus> inputs);

  // Checks, and makes the sibling.
  static Result<std::unique_ptr<OutputDirectory>> Prepare(const std::string& path, bool overwrite,
                                                          std::span<const FileStatus> inputs);

  OutputDirectory(const OutputDirectory&) = delete;
  OutputDirectory& operator=(const OutputDirectory&) = delete;

  // Removes whatever was not committed.
  ~OutputDirectory();

  // Where the files go meanwhile.
  std::string staging() const { return work_ + "/new"; }

  // Requires that the manifest's files are in staging() and synced. Refuses to replace an earlier
  // output with an empty one, which is what a failed command before a pipe would make.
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
