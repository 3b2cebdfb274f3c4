#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hbulk/file.h"

namespace hbulk {

// The files that a job's INPUTs stand for.
struct InputFiles {
  // Takes files as FindFiles does, and refuses one that is still being written.
  static Result<InputFiles> Find(const FileSystem& file_system, std::span<const std::string> paths);

  // The names of the name=value folders between `base` and the files.
  std::vector<std::string> FolderNames() const;

  // Nothing if the file is in no folder of that name, or in Hive's folder for null.
  std::optional<std::string> FolderValue(const FileStatus& file, std::string_view name) const;

  std::vector<FileStatus> files;
  std::vector<std::string> hidden;  // What was left out, but for Hadoop's markers and checksums.
  std::string base;                 // The deepest directory that is or holds every INPUT.
};

}  // namespace hbulk
