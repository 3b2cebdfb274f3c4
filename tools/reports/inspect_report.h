#pragma once

#include <string>

#include "hbulk/inspect.h"

namespace hbulk {

// Either each file in full, or a table of them.
std::string DescribeInspection(const InspectSummary& summary, bool in_full);

Status PrintInspectionAsJson(const InspectSummary& summary);

}  // namespace hbulk
