// The names and small files of HBase's own directories:
//
//   ROOT/data/NAMESPACE/TABLE/.tabledesc/.tableinfo.N
//                             REGION/.regioninfo
//                                    FAMILY/.filelist/f1.N
//                                           FILE, LINK or REFERENCE
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hbulk/status.h"

namespace hbulk {

// The rows [from, to), where empty is no bound.
struct RowBounds {
  bool StartsAfter(std::string_view row) const { return row < from; }
  bool EndsAfter(std::string_view row) const { return to.empty() || row < to; }

  std::string from;
  std::string to;
};

// An empty file named [NAMESPACE=]TABLE=REGION-FILE, which stands for that file of its family.
struct Link {
  static std::optional<Link> FromName(std::string_view name);

  std::string name_space;
  std::string table;
  std::string region;
  std::string file;
};

// A small file named FILE.REGION, which stands for a part of that file, or link, of its family.
struct Reference {
  static std::optional<Reference> FromName(std::string_view name);
  static Result<RowBounds> ParseRows(std::string_view content);

  std::string file;
  std::string region;
};

// Whether the file at `path` is one that HBase keeps among HFiles, but is none itself.
bool IsBookkeeping(std::string_view path);

// The names of the files that a compaction merged into the file that has this entry in its file
// info. They stay in the store for minutes, but HBase no longer reads them.
Result<std::vector<std::string>> ParseCompactedFiles(std::string_view entry);

// The live files of a store under the FILE tracker.
struct FileList {
  // Nothing for a list that was cut short, which HBase passes over too.
  static Result<std::optional<FileList>> Parse(std::string_view content);

  uint64_t timestamp = 0;
  std::vector<std::string> names;
};

struct RegionInfo {
  static Result<RegionInfo> Parse(std::string_view content);

  uint64_t id = 0;  // Above that of every region that this one was split or merged from.
  RowBounds rows;
};

// A region's directory outlasts the split or merge that replaces it, and says nothing of that.
// Returns, for each region, whether it still serves its rows. Fails if one is replaced only in
// part, or if some rows are in no region.
Result<std::vector<bool>> FindLiveRegions(const std::vector<RegionInfo>& regions);

}  // namespace hbulk
