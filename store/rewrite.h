#pragma once

#include <array>
#include <map>
#include <span>

#include "base/memory_plan.h"
#include "base/scratch_directory.h"
#include "hbulk/manifest.h"
#include "hbulk/progress.h"
#include "hbulk/retention_rules.h"
#include "hbulk/store_options.h"
#include "store/read/store_file.h"

namespace hbulk {

struct RewritePlan {
  std::string directory;            // Empty to judge the cells but write none.
  std::string tmp_dir;              // For earlier passes, if too many files overlap for the memory.
  std::vector<std::string> splits;  // Sorted.
  uint64_t max_file_size = 0;
  FileSettings settings;  // Where these say nothing, a family keeps those of its largest file.
  std::map<std::string, RetentionRules, std::less<>>
      rules;  // A family without any loses only duplicates.
  int64_t now = 0;
  ProgressCallback progress;
  std::function<void(const std::string& path)> on_file;  // See OutputOptions.
};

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

// A merge holds a block of each file that has cells around the current row. If those of `files` are
// too many, this merges groups of them into temporary files first, as far as `range` reaches. No
// cell is dropped, and equal keys keep their order.
Result<ReducedFiles> ReduceOverlap(std::vector<StoreFile> files, const RowBounds& range,
                                   const MemoryPlan& memory);

// Merges files, in the order of OpenStoreFiles, and writes their cells again. This is the one data
// path behind compaction and behind cutting files for a load.
Result<Rewritten> Rewrite(std::span<const StoreFile> files, const RewritePlan& plan,
                          const MemoryPlan& memory);

}  // namespace hbulk
