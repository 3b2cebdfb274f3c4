#pragma once

#include <memory>
#include <span>

#include "builder/directory_builder.h"
#include "hbase/cluster.h"
#include "hbulk/output.h"

namespace hbulk {

// Checks `options`, fills in the default resources, sorts the split keys, and claims the output
// directory. It may be local or on HDFS. Returns null in a dry run. `cluster` must outlive the
// result.
Result<std::unique_ptr<Output>> PrepareOutput(const Cluster& cluster, OutputOptions& options,
                                              std::span<const FileStatus> inputs);

// Checks all that can be checked before any record is read, and claims the directory.
Result<std::unique_ptr<DirectoryBuilder>> StartBuilder(const Cluster& cluster,
                                                       OutputOptions options,
                                                       const CellPolicy& policy,
                                                       std::span<const FileStatus> inputs);

}  // namespace hbulk
