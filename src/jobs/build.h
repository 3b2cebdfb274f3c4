// From text to an output directory, or to the keys at which that would be split.
#pragma once

#include <string>
#include <vector>

#include "hbulk/input/options.h"
#include "hbulk/jobs/output.h"

namespace hbulk {

struct BuildOptions {
  InputOptions input;
  CellPolicy policy;
  OutputOptions output;
};

// On success the directory is whole and on disk; on failure it is as it was.
Result<BuildSummary> Build(const BuildOptions& options);

// The split keys that Build would choose for `options.output.regions.count` regions, without
// sorting the input or writing a directory.
Result<std::vector<std::string>> SampleSplits(const BuildOptions& options);

}  // namespace hbulk
