// Copies a table or a snapshot to a new table, on the same cluster or another.
#pragma once

#include <optional>
#include <string>

#include "hbulk/import.h"

namespace hbulk {

struct CopyOptions {
  // Set one of these two.
  std::string from_table;
  std::string from_snapshot;
  // The directory that holds an exported `from_snapshot`. The default is HBase's root directory.
  std::string from_root;
  std::optional<ClusterOptions> from_cluster;  // The default is `cluster`.

  // The table must be new, unless it is to be replaced. `create` plays no part.
  Destination destination;
  ClusterOptions cluster;
  // The regions and file settings that differ from the source's. `directory` must be empty.
  OutputOptions output;
  // The copy's salt buckets, or zero for none. They take the place of a salt that the source
  // remembers.
  std::optional<uint32_t> salt;
};

struct CopySummary {
  bool scanned = false;  // The cells came through the servers, and not from a snapshot's files.
  double read_seconds = 0;
  LoadSummary load;
};

// The copy has every version, delete marker and tag, and the settings of the table and its
// families.
Result<CopySummary> Copy(const CopyOptions& options);

}  // namespace hbulk
