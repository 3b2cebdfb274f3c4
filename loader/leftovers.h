// What a killed job leaves, and how the next one finds and removes it.
#pragma once

#include <set>

#include "base/scratch_directory.h"
#include "hbase/cluster.h"
#include "loader/atomic_table.h"

namespace hbulk {

inline constexpr std::string_view kImportPrefix = "hbulk-import-";
inline constexpr std::string_view kUploadPrefix = ".hbulk-tmp-";

// Makes a scratch directory in `parent`. It clears those that killed jobs left there, each with the
// directory that its kStagingNote names.
Result<ScratchDirectory> ClaimScratch(const Cluster& cluster, const std::string& parent);

// Marks the temporary directory of an import that is running. An import that fails takes the mark
// away and so keeps its files, while one that is killed leaves the mark, unlocked.
class RunningMark {
 public:
  // `directory` is about to be renamed to `final_name`.
  static Result<std::unique_ptr<RunningMark>> Set(const std::string& directory,
                                                  const std::string& final_name);
  RunningMark(const RunningMark&) = delete;
  RunningMark& operator=(const RunningMark&) = delete;
  ~RunningMark();

 private:
  RunningMark(std::string path, LocalFile lock) : path_(std::move(path)), lock_(std::move(lock)) {}

  std::string path_;
  LocalFile lock_;
};

// Removes the temporary directories of killed imports beside `own`, with all that their journals
// name, except for the files of a load that is partly done. Returns a note on each that stays.
std::set<std::string> ClearKilledImports(const Cluster& cluster, const ScratchDirectory& own);

// Settles the journal's open calls, and removes its staging directories and temporary tables.
Status AbandonLoads(const Cluster& cluster, Journal& journal);

// Does so for one temporary table, unless it holds files that were moved and so have no other copy.
Status DiscardTemporaryTable(const Cluster& cluster, Journal& journal, AtomicTable& table);

}  // namespace hbulk
