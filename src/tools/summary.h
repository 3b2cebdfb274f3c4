// What a job that wrote a directory reports, for people and for programs.
#pragma once

#include <span>
#include <string>

#include "hbulk/jobs/output.h"

namespace hbulk {

struct RegionTotal {
  std::string start_key;
  uint64_t files = 0;
  uint64_t cells = 0;
  uint64_t bytes = 0;
};

// A table of the regions, with a bar for each one's size. Of many, it shows the extremes.
std::string DescribeRegions(std::span<const RegionTotal> regions);

std::string DescribeBuild(const BuildSummary& summary, const OutputOptions& options);
std::string BuildAsJson(const BuildSummary& summary);

}  // namespace hbulk
