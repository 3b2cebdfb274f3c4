#pragma once

#include <array>
#include <map>
#include <span>

#include "base/memory_plan.h"
#include "hbulk/retention_rules.h"
#include "hbulk/store_options.h"
#include "io/scratch_directory.h"
#include "store/read/store_file.h"
#include "store/write/manifest.h"

namespace hbulk {

struct RewritePlan {
  std::string directory;            // If empty, cells are counted but not written.
  std::string tmp_dir;              // For extra passes, if too many files overlap.
  std::vector<std::string> splits;  // Sorted.
  uint64_t max_file_size = 0;
  FileSettings settings;  // A setting that is not given comes from the family's largest file.
  std::map<std::string, RetentionRules, std::less<>>
      rules;  // A family with no rules loses only duplicates.
  int64_t now = 0;
  std::function<void(const std::string& path)> on_file;  // See OutputOptions.
};

// The files that Rewrite wrote, and how many cells got each Decision.
struct Rewritten {
  Manifest manifest;
  std::array<uint64_t, kDecisionCount> decisions{};
  size_t merge_passes = 1;
};

// Files that one merge can read within the memory.
struct ReducedFiles {
  std::vector<StoreFile> files;
  std::optional<ScratchDirectory> scratch;  // Holds the files that are temporary.
};

// A merge holds one block of each file whose key range includes the current row. If the blocks of
// `files` would not fit in memory, this merges groups of the files into temporary files, which hold
// only the rows in `range`. No cell in `range` is dropped, and equal keys keep their order.
Result<ReducedFiles> ReduceOverlap(std::vector<StoreFile> files, const RowBounds& range,
                                   const MemoryPlan& memory);

// Merges files, in the order of OpenStoreFiles, and writes their cells again. This is the one data
// path behind compaction and behind cutting files for a load.
Result<Rewritten> Rewrite(std::span<const StoreFile> files, const RewritePlan& plan,
                          const MemoryPlan& memory);

}  // namespace hbulk
