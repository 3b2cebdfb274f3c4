#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "hfile/open_hfile.h"
#include "io/file_system.h"
#include "store/read/store_entry.h"

namespace hbulk {

// An HFile as one of several that are read together.
struct StoreFile {
  std::shared_ptr<const OpenHFile> reader;
  int64_t sequence_id = -1;       // -1 if it has none, as before a bulk load.
  bool is_bulk = false;           // If set, every cell counts as having the file's sequence id.
  std::optional<RowBounds> part;  // Set for a reference: only these rows are read.
  // An earlier pass of this merge wrote it. One block then holds all of a key's cells from many
  // files.
  bool is_temporary = false;
  size_t read_ahead_bytes = 0;  // What the file holds while it is read, if it is one of many.
  size_t shared_read_ahead_bytes = 0;  // For all the files that a merge is reading at one time.
  // Set for a MOB file, whose cells count only in place of the references that give this name.
  std::string mob_name;
  // A merge applies HBase's rules to each table's files apart, as when two tables are compared.
  uint8_t table = 0;

  bool is_mob() const { return !mob_name.empty(); }

  // The next three methods require that the file has cells.
  std::string_view family() const { return reader->first_key().family(); }
  size_t EstimateDecodedSize(uint64_t stored_size) const;
  size_t EstimateBlock(BlockHandle block) const;  // A closer estimate for one data block.
};

// Opens `files` and sorts them so that, between equal keys, the earlier file wins. The order is
// HBase's; between files that HBase does not rank, the one given later wins. Like HBase, this
// leaves out a file that was compacted into another file of its store. Few descriptors stay open,
// however many files there are. Files on a server keep about `remote_bytes` of read-ahead.
Result<std::vector<StoreFile>> OpenStoreFiles(const FileSystem& file_system,
                                              std::span<const StoreEntry> files, size_t threads,
                                              size_t remote_bytes = 0);

// The peak memory of a merge of `files`, which holds one block of each file whose key range
// includes the current row.
size_t OverlapBytes(std::span<const StoreFile> files);

}  // namespace hbulk
