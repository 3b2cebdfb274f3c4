#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "hbulk/retention_rules.h"
#include "store/read/store_file.h"
#include "store/table/table.h"

namespace hbulk {

// The HFiles under some paths, each of which is an HFile, a directory of them at any depth, or one
// of HBase's own store, region, table and snapshot directories. Links and references are followed.
struct FoundStores {
  enum class Purpose : uint8_t {
    // To read a table's cells. Regions that HBase no longer serves are left out. Find fails on
    // anything that would give different cells from HBase's: a missing file or region, unreplayed
    // edits, or several tables under one path.
    kCells,
    // To look at each file by itself. Find skips the checks of kCells, and lists each file once.
    kFiles,
  };

  static Result<FoundStores> Find(const FileSystem& file_system, std::span<const std::string> paths,
                                  Purpose purpose = Purpose::kCells);

  // Fails if a region or store directory was found without the table's descriptor.
  Status CheckHasDescriptor() const;

  std::vector<StoreEntry> entries;  // In the order of the paths.
  std::optional<TableDescriptor> table;
  // Sorted start keys of the live regions, without the first region's.
  std::vector<std::string> region_starts;
  // The directory of each region that is read, whole or in part.
  std::vector<Path> region_paths;

  // HBase's root directory for each table or snapshot, which is where its MOB files are.
  std::set<Path> roots;
  // The TableMapping of each table and output directory, as JSON.
  std::set<std::string> mappings;

  // The next three fields come from the manifests of any output directories; see Manifest.
  bool markers_dropped = false;
  std::map<std::string, RetentionRules, std::less<>> source_rules;
  std::set<std::string> row_deleters;  // The files whose manifest has `deletes_rows`.
};

}  // namespace hbulk
