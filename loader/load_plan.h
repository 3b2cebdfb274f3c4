#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/path.h"
#include "hbase/region.h"

namespace hbulk {

// An HFile with cells, on its way to a table.
struct LoadFile {
  std::string path;
  std::string family;
  std::string first_row;
  std::string last_row;
  uint64_t size = 0;
  uint32_t mode = 0;
  // Identifies the content of a source file. Empty for a file that the load wrote for itself.
  std::string fingerprint;
  int64_t modified = 0;
  // Hashes of the first and last keys, for finding the file's cells in a table. May be empty.
  std::vector<uint64_t> end_keys;

  bool is_source() const { return !fingerprint.empty(); }
};

// What tells a load's files apart, wherever their directory has been moved to: "FAMILY/NAME".
std::string FamilyAndName(const Path& file);

// The rows [from, to) of one family, or of all if `family` is empty. An empty `to` is no bound.
struct RowRange {
  std::string family;
  std::string from;
  std::string to;
};

// What is left to do, given a table's regions as they are now and what has been loaded.
struct LoadPlan {
  // A region with more files of one family would compact at once, or block writes.
  static constexpr size_t kMaxFilesPerStore = 32;

  struct Call {
    size_t region;                // An index into the regions given to Make.
    std::vector<LoadFile> files;  // By family, which is the order in which HBase commits them.
  };

  static LoadPlan Make(std::span<const LoadFile> files, std::span<const Region> regions,
                       std::span<const RowRange> loaded);

  // Files that cannot be loaded as they are: they span a boundary, are too many for one store, or
  // overlap, which would leave the winner among equal keys to chance. The caller merges them, cuts
  // them at `boundaries`, and plans again.
  std::vector<LoadFile> to_cut;
  std::vector<std::string> boundaries;

  // All other files that are not loaded yet.
  std::vector<Call> calls;
};

}  // namespace hbulk
