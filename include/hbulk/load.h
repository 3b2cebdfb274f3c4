// From a directory of HFiles into a table.
#pragma once

#include <string>
#include <vector>

#include "hbulk/cluster_options.h"
#include "hbulk/load_report.h"
#include "hbulk/progress.h"
#include "hbulk/resources.h"
#include "hbulk/store_options.h"
#include "hbulk/table_options.h"

namespace hbulk {

enum class LoadMethod : uint8_t {
  kBulk,
  kPuts,  // Through a Thrift gateway. Far slower, and atomic for no more than a row.
};

// Where cells go, and how.
struct Destination {
  std::string table;
  LoadMethod method = LoadMethod::kBulk;
  bool create = false;  // If the table is missing, make it, and its namespace.
  bool atomic = false;  // With `create`: the table must be new, and appears complete or not at all.
  NewTableOptions new_table;
  std::vector<std::string> added_families;  // The table, new or not, gets those that it lacks.
  bool verify = false;                      // Read a sample back, and fail if anything hides it.
  std::string staging;  // On HBase's file system. By default, the user's home there.

  // A load is refused until these acknowledge what it would do.
  bool allow_unreplicated = false;
  bool allow_stale_indexes = false;
  bool allow_dropped_markers = false;
};

struct LoadOptions {
  std::string directory;  // DIR/family/file, local or hdfs://, from any writer.
  Destination destination;
  ClusterOptions cluster;
  std::string
      journal;        // By default DIR/_journal, or for hdfs:// a file under $XDG_STATE_HOME/hbulk.
  bool move = false;  // The files are gone afterwards; on HDFS, nothing is copied.
  bool dry_run = false;
  std::vector<std::string> families;  // That a new table gets even if they have no files.
  FileSettings files;                 // For a new table, and for files that have to be cut.
  Resources resources;
  ProgressCallback progress;
};

struct LoadSummary {
  std::string table;
  bool created = false;
  bool already_loaded = false;  // An earlier run had finished.
  bool resumed = false;         // An earlier run had loaded a part.
  std::string journal;
  uint64_t source_files = 0;
  uint64_t cells = 0;  // In those files.
  uint64_t table_regions = 0;
  uint64_t cells_verified = 0;
  LoadReport report;  // In a dry run, what would be done.
  double seconds = 0;
};

// Run again after a failure, it finishes what is left and loads nothing twice. It fails with
// kPartial if some cells are, or may be, in the table; the message then ends with the command that
// finishes the job.
Result<LoadSummary> Load(const LoadOptions& options);

}  // namespace hbulk
