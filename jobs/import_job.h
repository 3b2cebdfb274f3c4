// The two ends of an import, for jobs that build the files in another way.
#pragma once

#include "hbulk/load.h"
#include "loader/stager.h"

namespace hbulk {

// Refuses --overwrite without -o, where it would seem to promise that the table is replaced.
Status CheckOverwrite(const OutputOptions& output);

// `table` is what CheckDestination found.
Status FitToDestination(const Cluster& cluster, const Destination& destination,
                        const std::optional<TableDescriptor>& table, BuildOptions& build);

// `stager` may be null. A `temporary` directory is removed, unless loading it again could help, in
// which case the error says how.
Result<LoadSummary> LoadBuilt(const Cluster& cluster, const LoadOptions& load,
                              std::unique_ptr<Stager> stager, bool temporary);

// For the files of an import that was given no output directory.
std::string NameImportDirectory(const std::string& parent);

Status RemoveDirectory(const Cluster& cluster, const std::string& path);

}  // namespace hbulk
