#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hbulk/base/file.h"
#include "hbulk/cluster/table.h"
#include "hbulk/store/store_file.h"

namespace hbulk {

// The live cells under some paths, each of which is an HFile, a directory of them at any depth, or
// one of HBase's own store, region and table directories. Links and references are followed, and
// regions and files that HBase no longer serves are left out.
struct FoundStores {
  // Refuses a region whose files lack some of its edits.
  static Result<FoundStores> Find(const FileSystem& file_system,
                                  std::span<const std::string> paths);

  std::vector<StoreEntry> entries;  // In the order of the paths.
  std::optional<TableDescriptor> table;
  std::vector<std::string> region_starts;  // Of the live regions but the lowest, sorted.
  bool markers_dropped = false;            // A path is the output of a major compaction.
};

}  // namespace hbulk
