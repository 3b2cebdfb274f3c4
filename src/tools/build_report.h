// What a job that wrote a directory reports, for people and for programs.
#pragma once

#include <string>

#include "hbulk/jobs/output.h"

namespace hbulk {

std::string DescribeBuild(const BuildSummary& summary, const OutputOptions& options);
Status PrintBuildAsJson(const BuildSummary& summary);

}  // namespace hbulk
