#pragma once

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
};

struct VerifySummary {
  // Of the files that are sound.
  uint64_t files = 0;
  uint64_t cells = 0;
  uint64_t bytes = 0;

  uint64_t manifests = 0;
  std::vector<std::string> faults;  // The first of each file, naming it and the offset.
};

// Checks every block of every file, and each directory against its manifest if it has one. Damage
// goes in the summary; an error means that the check could not be made.
Result<VerifySummary> Verify(const VerifyOptions& options);

}  // namespace hbulk
