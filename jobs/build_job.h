#pragma once

#include "base/memory_plan.h"
#include "hbase/cluster.h"
#include "hbulk/build.h"
#include "jobs/target.h"
#include "records/record_source.h"

namespace hbulk {

// `options` must outlive the result.
SourceSettings SettingsOfSource(const BuildOptions& options, const TimestampRule& timestamps,
                                const MemoryPlan& memory);

// The row key in the words of --key and --salt, for the summary.
std::string DescribeKey(const MappingOptions& mapping);

// Reads the input, and commits an output that fits `target`.
Result<BuildSummary> BuildFor(const Target& target, BuildOptions options, const Cluster& cluster);

}  // namespace hbulk
