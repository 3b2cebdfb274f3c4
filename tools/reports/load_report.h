// What a load reports, for people and for programs.
#pragma once

#include <string>

#include "hbulk/load.h"
#include "tools/console.h"

namespace hbulk {

std::string DescribeLoad(const LoadSummary& summary, LoadMethod method, bool dry_run);
std::string DescribeChecks(std::span<const EarlyCheck> checks);
Json ChecksAsJson(std::span<const EarlyCheck> checks);
Json LoadAsJson(const LoadSummary& summary);

}  // namespace hbulk
