#pragma once

#include <memory>

#include "hbase/cluster.h"
#include "store/write/output.h"

namespace hbulk {

// Claims an output directory on a store that has atomic uploads but no rename, such as S3. The job
// first puts a claim there, then each file as soon as it is finished, and last the manifest, on
// condition that there is none. Readers refuse a directory that has a claim and no manifest.
//
// No store can tell a killed job from a slow one, so a job takes over an unfinished output: it
// removes the other claim and the files. The other job, if it still runs, fails at its commit.
//
// The files are built under `local_parent`. A dry run only makes the checks, and returns null.
// `cluster` must outlive the result.
Result<std::unique_ptr<Output>> PrepareObjectOutput(const Cluster& cluster, Path path,
                                                    const std::string& local_parent, bool dry_run);

}  // namespace hbulk
