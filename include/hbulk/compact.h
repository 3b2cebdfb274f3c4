// Compacts HFiles by HBase's rules, without a cluster.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hbulk/cluster_options.h"
#include "hbulk/output.h"
#include "hbulk/retention_rules.h"
#include "hbulk/status.h"

namespace hbulk {

struct CompactOptions {
  // HFiles, directories of HFiles, or HBase's own store, region and table directories. If two cells
  // have equal keys and no sequence ids, the cell from the later path wins.
  std::vector<std::string> paths;
  OutputOptions output;

  // If set, this table gives the regions and the family settings, and a table descriptor among the
  // inputs is not used.
  std::string table;
  ClusterOptions cluster;

  // Reads a running HBase's directory even if its memstores hold rows that are not flushed yet.
  bool flushed_only = false;

  // Declares that the inputs are all of the store's files. Delete markers are then dropped, and the
  // table's limits on versions and TTL apply.
  bool major = false;

  // The next four options override the table's settings. If neither an option nor the table sets a
  // limit, every version is kept and nothing expires.
  std::optional<uint32_t> versions;
  std::optional<uint32_t> min_versions;
  std::optional<uint32_t> ttl_seconds;  // If this or `major` is set, per-cell TTLs apply too.
  std::optional<KeepDeleted> keep_deleted;
  std::optional<int64_t> now;  // In milliseconds. If set, the same inputs give the same bytes.

  // A snapshot, as an alternative to HFiles. It is under the one path, or else in HBase's root.
  std::string snapshot;
};

struct CompactSummary {
  // Counts the dropped cells by reason; see Decision.
  struct Dropped {
    uint64_t duplicate = 0;  // A newer file or edit has the same key.
    uint64_t deleted = 0;
    uint64_t markers = 0;
    uint64_t versions = 0;
    uint64_t expired = 0;

    uint64_t total() const { return duplicate + deleted + markers + versions + expired; }
  };

  uint64_t input_files = 0;
  uint64_t input_bytes = 0;
  uint64_t cells = 0;  // The cells that were kept.
  Dropped dropped;
  bool markers_dropped = false;  // See Manifest::markers_dropped.
  std::vector<OutputFile> files;
  std::vector<std::string> splits;
  size_t merge_passes = 1;
  double seconds = 0;
};

// On success the directory is complete and on disk; on failure it is unchanged. The inputs are only
// read.
Result<CompactSummary> Compact(const CompactOptions& options);

}  // namespace hbulk
