#pragma once

#include <map>
#include <string_view>

namespace hbulk {

// By name. Each gives any bytes to some parsers, which must neither crash nor hang.
const std::map<std::string_view, void (*)(std::string_view)>& FuzzTargets();

}  // namespace hbulk
