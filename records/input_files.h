#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "hbulk/text_report.h"
#include "io/file_system.h"

namespace hbulk {

// A field that all records of a file get from a folder named name=value.
struct FolderValue {
  size_t field = 0;
  Buffer text;  // Null unless it has been assigned.
};

// The files that a job's INPUTs stand for.
struct InputFiles {
  // Takes files as FindFiles does, and refuses one that is still being written, or may be dead.
  static Result<InputFiles> Find(const FileSystem& file_system, std::span<const std::string> paths);

  // How messages name a file.
  static std::string NameOf(const FileStatus& file) {
    return file.path == "-" ? "standard input" : file.path.text();
  }

  void ReportSkipped(TextReport& report) const;

  // The value in the file's folder `name`=value. Returns nothing if there is no such folder, or if
  // the value is Hive's name for null.
  std::optional<std::string> FolderValue(const FileStatus& file, std::string_view name) const;

  std::vector<FileStatus> files;
  std::vector<Path> directories;  // The INPUTs that are not files.
  // Paths left out for starting with _ or a dot, other than _SUCCESS and .crc files.
  std::vector<std::string> hidden;
  std::string base;                       // The deepest directory that is or holds every INPUT.
  std::vector<std::string> folder_names;  // Of the name=value folders between `base` and the files.
  size_t excluded_count = 0;              // The files that SkipExcludedFolders has removed.
};

}  // namespace hbulk
