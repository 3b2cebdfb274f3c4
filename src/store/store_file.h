#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "hbulk/hfile/file_reader.h"

namespace hbulk {

// An HFile as one of several that are read together.
struct StoreFile {
  std::shared_ptr<const FileReader> reader;
  int64_t sequence_id = -1;  // -1 if it has none, as before a bulk load.
  bool is_bulk = false;      // Then every cell counts as having the file's sequence id.
};

// As FindFiles. A directory with no files is an error, unless it is an output that has none.
Result<std::vector<FileStatus>> FindHFiles(const FileSystem& file_system,
                                           std::span<const std::string> paths);

// Opens `files`, sorted so that the earlier wins a tie between equal keys: as HBase decides it, and
// where that leaves a choice, the one given later. However many there are, few descriptors stay
// open.
Result<std::vector<StoreFile>> OpenStoreFiles(const FileSystem& file_system,
                                              std::span<const FileStatus> files, size_t threads);

}  // namespace hbulk
