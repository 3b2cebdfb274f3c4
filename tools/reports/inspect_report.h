#pragma once

#include <string>

#include "hbulk/inspect.h"

namespace hbulk {

// Describes each file `in_full`, or else prints a table with a line for each file.
std::string DescribeInspection(const InspectSummary& summary, bool in_full);

Status PrintInspectionAsJson(const InspectSummary& summary);

}  // namespace hbulk
