#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "io/file_system.h"
#include "store/read/hbase_layout.h"

namespace hbulk {

// An HFile that has been found, and is yet to be opened.
struct StoreEntry {
  // Finds a file in the first of `places` that has it. Fails with kNotFound if none has.
  static Result<StoreEntry> Find(const FileSystem& file_system, std::vector<Path> places);

  // Reading follows the file if it moves to another of `places`, as a file does when HBase
  // archives it. `file_system` must outlive the result.
  Result<std::unique_ptr<RandomAccessFile>> Open(const FileSystem& file_system) const;

  FileStatus file;
  std::optional<RowBounds> part;
  // The path that the store lists. For a link or reference, this is its own path and `file` is its
  // target. Empty if the file is not read as a member of a store.
  Path listed_path;
  std::vector<Path> places;  // Empty if the file has only one.
};

}  // namespace hbulk
