#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/file_system.h"

namespace hbulk {

// The files that a job's INPUTs stand for.
struct InputFiles {
  // Takes files as FindFiles does, and refuses one that is still being written.
  static Result<InputFiles> Find(const FileSystem& file_system, std::span<const std::string> paths);

  // The names of the name=value folders between `base` and the files.
  std::vector<std::string> FolderNames() const;

  // The value in the file's folder `name`=value. Returns nothing if there is no such folder, or if
  // the value is Hive's name for null.
  std::optional<std::string> FolderValue(const FileStatus& file, std::string_view name) const;

  std::vector<FileStatus> files;
  // Paths left out for starting with _ or a dot, other than _SUCCESS and .crc files.
  std::vector<std::string> hidden;
  std::string base;  // The deepest directory that is or holds every INPUT.
};

}  // namespace hbulk
