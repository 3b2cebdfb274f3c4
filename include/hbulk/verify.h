#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "hbulk/cluster_options.h"
#include "hbulk/progress.h"
#include "hbulk/resources.h"

namespace hbulk {

struct VerifyOptions {
  std::vector<std::string> paths;  // HFiles, or directories of them.
  Resources resources;
  ClusterOptions cluster;  // For hdfs:// paths.
  ProgressCallback progress;
  std::stop_token stop;  // Stops this job alone, as RequestInterrupt stops every job.
  // A snapshot, as an alternative to HFiles. It is under the one path, or else in HBase's root.
  std::string snapshot;
};

struct VerifySummary {
  // `files`, `cells` and `bytes` count only the files that have no fault.
  uint64_t files = 0;
  uint64_t cells = 0;
  uint64_t bytes = 0;

  uint64_t manifests = 0;
  // A damaged file's first fault, with its name and the offset, or a mismatch with a manifest.
  std::vector<std::string> faults;
};

// Checks every block of every file, and each directory against its manifest if it has one. Damage
// goes in the summary; an error means that the check could not be made.
Result<VerifySummary> Verify(const VerifyOptions& options);

}  // namespace hbulk
