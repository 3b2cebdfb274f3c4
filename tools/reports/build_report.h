// What a job that wrote a directory reports, for people and for programs.
#pragma once

#include <string>

#include "hbulk/output.h"
#include "tools/console.h"

namespace hbulk {

// The lines that say how the input was read, and what became of its records.
std::string DescribeInput(const BuildSummary& summary);
std::string DescribeBuild(const BuildSummary& summary, const OutputOptions& options);
Json BuildAsJson(const BuildSummary& summary);

}  // namespace hbulk
