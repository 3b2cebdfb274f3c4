// How a live table's data and requests spread over its regions.
#pragma once

#include <span>
#include <string>

#include "hbulk/region_load.h"
#include "tools/console.h"

namespace hbulk {

std::string DescribeRegionLoads(std::span<const RegionLoad> regions);
Json RegionLoadsAsJson(std::span<const RegionLoad> regions);

}  // namespace hbulk
