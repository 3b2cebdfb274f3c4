// HBase's compaction, on files and without a cluster.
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
  // HFiles, directories of them, or HBase's own store, region and table directories. Between equal
  // keys that have no sequence ids, the later path wins.
  std::vector<std::string> paths;
  OutputOptions output;

  // Gives the regions and the families' settings, in place of a descriptor among the inputs.
  std::string table;
  ClusterOptions cluster;

  bool flushed_only = false;  // Reads a running HBase's directory though it lacks the latest rows.

  // The inputs are all of the store's files. Then markers go, and the table's limits apply.
  bool major = false;

  // These outrank the table's. Without either, every version is kept and nothing expires.
  std::optional<uint32_t> versions;
  std::optional<uint32_t> min_versions;
  std::optional<uint32_t> ttl_seconds;  // With this or `major`, cells' own TTLs count too.
  std::optional<KeepDeleted> keep_deleted;
  std::optional<int64_t> now;  // In milliseconds. With it, the same inputs yield the same bytes.
};

struct CompactSummary {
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
  uint64_t cells = 0;  // That were kept.
  Dropped dropped;
  bool markers_dropped = false;  // As in the manifest.
  std::vector<OutputFile> files;
  std::vector<std::string> splits;
  size_t merge_passes = 1;
  double seconds = 0;
};

// On success the directory is whole and on disk; on failure it is as it was. Inputs are only read.
Result<CompactSummary> Compact(const CompactOptions& options);

}  // namespace hbulk
