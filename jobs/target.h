#pragma once

#include <map>
#include <optional>
#include <string>

#include "hbase/cluster.h"
#include "hbulk/output.h"

namespace hbulk {

// What a job's files must fit, settled from its options and its table before any cell is made.
// Every job that writes files resolves one, and Spark's driver sends its own to the executors.
struct Target {
  // What the job knows of where its files go.
  struct Hints {
    std::optional<TableDescriptor> table;  // If the files are for a table that exists.
    // The job makes the table if it is missing, so options for regions may be given in any case.
    bool may_create = false;
    std::optional<uint32_t> new_ttl_seconds;  // Of a table that the job makes.
    uint32_t salt = 0;  // Each bucket is a region, unless a table or an option sets the regions.
    bool replaces = false;             // The table is made anew, so options may set its regions.
    bool allow_other_mapping = false;  // See Destination.
  };

  static Result<Target> Resolve(const Cluster& cluster, const OutputOptions& output,
                                const CellPolicy& policy, const Hints& hints);

  // Overwrites the options that the target has settled.
  void ApplyTo(OutputOptions& output) const;
  void ApplyTo(CellPolicy& policy) const;

  // Fails unless the table accepts rows that are made by this TableMapping.
  Status CheckMapping(std::string_view json) const;

  RegionOptions regions;
  decltype(FileSettings::table) families;  // Empty without a table.
  int64_t timestamp = 0;
  decltype(CellPolicy::expired_before) expired_before;
  // The table, if a job's mapping must fit the one that it remembers. Executors do not get it.
  std::optional<TableDescriptor> mapped_table;
};

inline bool SetsRegions(const RegionOptions& regions) {
  return regions.count != 0 || !regions.splits.empty();
}

}  // namespace hbulk
