#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "hfile/open_hfile.h"
#include "store/read/hbase_layout.h"

namespace hbulk {

// An HFile as one of several that are read together.
struct StoreFile {
  std::shared_ptr<const OpenHFile> reader;
  int64_t sequence_id = -1;       // -1 if it has none, as before a bulk load.
  bool is_bulk = false;           // Then every cell counts as having the file's sequence id.
  std::optional<RowBounds> part;  // If only these rows count, as through a reference.

  // These require that the file has cells.
  std::string_view family() const { return reader->first_key().family(); }
  size_t EstimateDecodedSize(uint64_t stored_size) const;
  size_t EstimateBlock(BlockHandle block) const;  // Closer, for one data block.
};

// A file that is yet to be opened as a StoreFile.
struct StoreEntry {
  FileStatus file;
  std::optional<RowBounds> part;
  // The path under which a store lists it, which is that of the link or reference if there is one.
  // Empty if the file is not read as a member of a store.
  std::string listed_path;
};

// Opens `files`, sorted so that the earlier wins a tie between equal keys: as HBase decides it, and
// where that leaves a choice, the one given later. However many there are, few descriptors stay
// open. Like HBase, it leaves out a file that another file of its store has replaced by compaction.
Result<std::vector<StoreFile>> OpenStoreFiles(const FileSystem& file_system,
                                              std::span<const StoreEntry> files, size_t threads);

// The most memory that a merge of `files` needs in order to hold one block of each that has cells
// around some row.
size_t OverlapBytes(std::span<const StoreFile> files);

}  // namespace hbulk
