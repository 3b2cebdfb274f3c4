#pragma once

#include "base/memory_plan.h"
#include "hbase/cluster.h"
#include "hbulk/build.h"
#include "hbulk/file.h"
#include "records/record_source.h"

namespace hbulk {

// `options` must outlive the result.
SourceSettings SettingsOfSource(const BuildOptions& options, const TimestampRule& timestamps,
                                const MemoryPlan& memory);

// Fails if records were rejected, and no other gave a cell.
Status CheckSomeRecordIsLeft(const BuildSummary& summary);

// Unless a table or an option decides the regions, a salt does.
bool IsSplitBySalt(const BuildOptions& options);

// Gives `options` the regions and settings of the table, or if there is none yet, regions that suit
// a new one.
Status FitToTable(const Cluster& cluster, const std::optional<TableDescriptor>& table,
                  BuildOptions& options);

// Build into a local directory, once `options.table` has been turned into regions and settings.
Result<BuildSummary> BuildWith(const BuildOptions& options, const FileSystem& file_system);

}  // namespace hbulk
