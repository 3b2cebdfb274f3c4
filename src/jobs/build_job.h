#pragma once

#include "hbulk/base/file.h"
#include "hbulk/cluster/cluster.h"
#include "hbulk/jobs/build.h"

namespace hbulk {

// Gives `options` the regions and settings of the table, or if there is none yet, regions that suit
// a new one.
Status FitToTable(const Cluster& cluster, const std::optional<TableDescriptor>& table,
                  BuildOptions& options);

// Build into a local directory, once `options.table` has been turned into regions and settings.
Result<BuildSummary> BuildWith(const BuildOptions& options, const FileSystem& file_system);

}  // namespace hbulk
