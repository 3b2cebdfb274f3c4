// From records to an output directory, or to the keys at which that would be split.
#pragma once

#include <string>
#include <vector>

#include "hbulk/cluster_options.h"
#include "hbulk/input_options.h"
#include "hbulk/output.h"

namespace hbulk {

struct BuildOptions {
  InputOptions input;
  CellPolicy policy;
  OutputOptions output;
  std::string table;       // If given, its regions and its families' settings are the output's.
  bool create = false;     // If it is missing, make it afterwards, split as the output is.
  ClusterOptions cluster;  // For that, and for hdfs:// paths.
};

// On success the directory is whole and on disk; on failure it is as it was.
Result<BuildSummary> Build(const BuildOptions& options);

struct SampledSplits {
  std::vector<std::string> keys;
  std::vector<std::string> families;  // That the input has.
};

// The split keys that Build would choose for `options.output.regions.count` regions, without
// sorting the input or writing a directory.
Result<SampledSplits> SampleSplits(const BuildOptions& options);

}  // namespace hbulk
