#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "hbulk/file.h"
#include "hbulk/retention_rules.h"
#include "store/read/store_file.h"
#include "store/table/table.h"

namespace hbulk {

// The HFiles under some paths, each of which is an HFile, a directory of them at any depth, or one
// of HBase's own store, region and table directories. Links and references are followed.
struct FoundStores {
  enum class Purpose : uint8_t {
    // To read a table's cells. Regions that HBase no longer serves are left out. Whatever would
    // give
    // other cells than HBase does is refused: a missing file or region, unreplayed edits, and
    // several
    // tables under one path.
    kCells,
    // To look at each file by itself. None of those checks is made, and each file is found once.
    kFiles,
  };

  static Result<FoundStores> Find(const FileSystem& file_system, std::span<const std::string> paths,
                                  Purpose purpose = Purpose::kCells);

  // Fails if a path is one of HBase's directories, but no `table` gives its families' settings.
  Status CheckHasDescriptor() const;

  std::vector<StoreEntry> entries;  // In the order of the paths.
  std::optional<TableDescriptor> table;
  std::vector<std::string> region_starts;  // Of the live regions but the lowest, sorted.
  std::vector<std::string> region_paths;   // Of each region that is read, or has a store that is.

  // From the manifests of the output directories among the paths; see Manifest.
  bool markers_dropped = false;
  std::map<std::string, RetentionRules, std::less<>> source_rules;
  std::set<std::string> row_deleters;  // The paths of the files of those that delete rows.
};

}  // namespace hbulk
