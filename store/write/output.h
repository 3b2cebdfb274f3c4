#pragma once

#include <span>
#include <string>
#include <vector>

#include "store/write/manifest.h"

namespace hbulk {

// An output directory that a job has claimed, on any file system. It appears whole or not at all.
// Destroying it removes whatever was not committed.
class Output {
 public:
  // A file that another job has written on the output's file system, such as a Spark task.
  struct ForeignFile {
    std::string path;
    std::string name;  // Its path relative to the output directory.
  };

  virtual ~Output() = default;

  // The local directory where the files are written until Commit.
  virtual std::string staging() const = 0;

  // Says that a file in staging() is finished, so that it can be uploaded early. Thread-safe.
  virtual void NoteFinished(const std::string& /*file*/) {}

  // Requires that each of the manifest's files is in staging() and synced, or is one of `foreign`,
  // which are moved in.
  virtual Status Commit(const Manifest& manifest, std::span<const std::string> splits,
                        std::span<const ForeignFile> foreign) = 0;
};

}  // namespace hbulk
