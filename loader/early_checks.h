// What an import checks before it reads any input, so that it does not fail after hours of work.
#pragma once

#include "hbase/cluster.h"
#include "hbulk/load.h"
#include "loader/stager.h"

namespace hbulk {

struct PlannedImport {
  const Destination& destination;
  const std::optional<TableDescriptor>& table;  // The result of CheckDestination.
  const Stager* stager;                         // The result of OpenStaging, or null for Puts.
  std::string local_directory;                  // Where the files are built.
  std::string tmp_dir;                          // Where the sorter spills.
  uint64_t input_bytes;                         // Zero if it is not known.
};

// Fails, with the cure, if the load is certain to fail. How much space the files will take is not
// known yet, so less room than the input's size is only passed to Destination::warn.
Result<std::vector<EarlyCheck>> CheckBeforeReading(const Cluster& cluster,
                                                   const PlannedImport& import);

}  // namespace hbulk
