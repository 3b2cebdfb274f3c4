// The names and small files of HBase's own directories:
//
//   ROOT/data/NAMESPACE/TABLE/.tabledesc/.tableinfo.N
//                             REGION/.regioninfo
//                                    FAMILY/.filelist/f1.N
//                                           FILE, LINK or REFERENCE
//   ROOT/archive/data/NAMESPACE/TABLE/REGION/FAMILY/FILE
//   ROOT/mobdir/data/NAMESPACE/TABLE/REGION/FAMILY/FILE
//   ROOT/.hbase-snapshot/NAME/data.manifest
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/path.h"
#include "hbulk/status.h"
#include "store/table/table.h"

namespace hbulk {

// The rows [from, to), where empty is no bound.
struct RowBounds {
  bool StartsAfter(std::string_view row) const { return row < from; }
  bool EndsAfter(std::string_view row) const { return to.empty() || row < to; }

  std::string from;
  std::string to;
};

// HBase's HFileLink: an empty file named [NAMESPACE=]TABLE=REGION-FILE. It stands for FILE in the
// same family of that table and region.
struct Link {
  static std::optional<Link> FromName(std::string_view name);

  // Where under HBase's `root` the file may be, in the order in which HBase moves files.
  std::vector<Path> Places(const Path& root, std::string_view family) const;

  std::string name_space;
  std::string table;
  std::string region;
  std::string file;
};

// A small file named FILE.REGION, which a split or merge leaves. It stands for the top or bottom
// half of FILE, an HFile or a link, in the same family of the parent REGION.
struct Reference {
  static std::optional<Reference> FromName(std::string_view name);
  static Result<RowBounds> ParseRows(std::string_view content);

  std::string file;
  std::string region;
};

// Whether `path` is a link, a reference or a file in recovered.edits. HBase keeps such files among
// HFiles, but they are not HFiles.
bool IsBookkeeping(const Path& path);

// Parses a file's COMPACTION_EVENT_KEY entry, which names the files that were compacted into it.
// The compacted files stay in the store for minutes, but HBase no longer reads them.
Result<std::vector<std::string>> ParseCompactedFiles(std::string_view entry);

// The live files of a store under the FILE tracker.
struct FileList {
  // Returns nullopt for a list that was cut short. HBase skips such a list too.
  static Result<std::optional<FileList>> Parse(std::string_view content);

  uint64_t timestamp = 0;
  std::vector<std::string> names;
};

// The content of a .regioninfo file.
struct RegionInfo {
  static Result<RegionInfo> Parse(std::string_view content);

  // The one region, with no rows of its own, that holds all of a table's MOB files.
  static RegionInfo OfMobFiles() { return {0, {".mob", ""}}; }

  std::string DirectoryName(const TableName& table) const;

  uint64_t id = 0;  // Greater than the id of any region that this one was split or merged from.
  RowBounds rows;
};

// The content of a snapshot's data.manifest. The files that it names stay where the table has them.
struct SnapshotManifest {
  static constexpr std::string_view kDirectory = ".hbase-snapshot";
  static constexpr std::string_view kFileName = "data.manifest";

  struct File {
    std::string family;
    std::string name;  // As the store listed it.
    Link target;       // The HFile that the name stands for.
    std::optional<RowBounds> part;
  };

  struct Region {
    RegionInfo info;
    std::vector<File> files;
  };

  static Result<SnapshotManifest> Parse(std::string_view content);

  TableDescriptor table;
  std::vector<Region> regions;  // In no order, and without the parents of splits.
  std::vector<File> mob_files;  // A snapshot of a clone may lack some.
};

// A region's directory stays for a while after a split or merge, and nothing in it says that the
// region was replaced. Returns, for each region, whether it still serves its rows. Fails if newer
// regions cover only part of a region, or if some rows are in no region.
Result<std::vector<bool>> FindLiveRegions(const std::vector<RegionInfo>& regions);

}  // namespace hbulk
