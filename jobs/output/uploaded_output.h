#pragma once

#include <memory>

#include "hbase/cluster.h"
#include "store/write/output.h"

namespace hbulk {

// Claims an output directory on a remote file system. It is built under `local_parent`, uploaded
// under a hidden name, and committed by one rename. A dry run only makes the checks, and returns
// null. `cluster` must outlive the result.
Result<std::unique_ptr<Output>> PrepareUploadedOutput(const Cluster& cluster, Path path,
                                                      const std::string& local_parent,
                                                      bool dry_run);

}  // namespace hbulk
