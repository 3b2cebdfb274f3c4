// Builds a directory of HFiles from records, or only chooses their split keys.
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
  std::string table;    // If set, the output takes this table's regions and family settings.
  bool create = false;  // Creates a missing `table` after the build, with the output's split keys.
  ClusterOptions cluster;            // For `table`, and for hdfs:// paths.
  bool allow_other_mapping = false;  // As in Destination.
};

// On success the directory is complete and on disk. A failed build leaves it unchanged.
Result<BuildSummary> Build(const BuildOptions& options);

struct SampledSplits {
  std::vector<std::string> keys;
  std::vector<std::string> families;  // The column families of the input.
  std::string mapping;                // As in BuildSummary.
};

// The split keys that Build would choose for `options.output.regions.count` regions, without
// sorting the input or writing a directory.
Result<SampledSplits> SampleSplits(const BuildOptions& options);

}  // namespace hbulk
