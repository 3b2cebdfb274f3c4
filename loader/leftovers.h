// Finds and removes what killed jobs have left behind.
#pragma once

#include <set>

#include "hbase/cluster.h"
#include "io/scratch_directory.h"
#include "loader/atomic_table.h"

namespace hbulk {

inline constexpr std::string_view kImportPrefix = "hbulk-import-";
inline constexpr std::string_view kUploadPrefix = ".hbulk-tmp-";

// Makes a scratch directory in `parent`. Also removes the scratch directories that killed jobs left
// there, and the staging or upload directory that each one's kStagingNote file names.
Result<ScratchDirectory> ClaimScratch(const Cluster& cluster, const Path& parent);

// A locked file that marks the temporary directory of a running import. A killed import leaves the
// file unlocked, so a later import clears the directory. An import that fails removes the file, so
// its directory is kept for resuming.
class RunningMark {
 public:
  // `directory` is about to be renamed to `final_name`.
  static Result<std::unique_ptr<RunningMark>> Set(const Path& directory, const Path& final_name);
  RunningMark(const RunningMark&) = delete;
  RunningMark& operator=(const RunningMark&) = delete;
  ~RunningMark();

 private:
  RunningMark(std::string path, LocalFile lock) : path_(std::move(path)), lock_(std::move(lock)) {}

  std::string path_;
  LocalFile lock_;
};

// Removes the temporary directories of killed imports beside `own`, with the staging directories
// and temporary tables that their journals name. Keeps the files of a load that is partly done.
// Returns a note on each directory that stays.
std::set<std::string> ClearKilledImports(const Cluster& cluster, const ScratchDirectory& own);

// Settles the journal's open calls, and removes its staging directories and temporary tables.
Status AbandonLoads(const Cluster& cluster, Journal& journal);

// Settles the calls for one temporary table and drops it. Keeps the table if --move has put files
// into it, since they have no other copy.
Status DiscardTemporaryTable(const Cluster& cluster, Journal& journal, AtomicTable& table);

}  // namespace hbulk
