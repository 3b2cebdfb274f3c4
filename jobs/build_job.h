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

// Fails if some records were rejected and none of the others gave a cell.
Status CheckSomeRecordIsLeft(const BuildSummary& summary);

// Whether each salt bucket becomes a region. It does unless a table or an option sets the regions.
bool IsSplitBySalt(const BuildOptions& options);

// Gives `options` the regions and settings of `table`. If the table does not exist yet and no
// option sets the regions, asks for regions of a size that suits a new table.
Status FitToTable(const Cluster& cluster, const std::optional<TableDescriptor>& table,
                  BuildOptions& options);

// Does the work of Build. The output directory must be local, and FitToTable must already have
// applied any table.
Result<BuildSummary> BuildWith(const BuildOptions& options, const FileSystem& file_system);

}  // namespace hbulk
