#include "hbase/region.h"

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {

std::vector<std::string> SplitsOf(std::span<const Region> regions) {
  std::vector<std::string> splits;
  for (const Region& region : regions) {
    if (!region.start_key.empty()) splits.push_back(region.start_key);
  }
  return splits;
}

Status CheckChain(const TableName& table, std::vector<Region>& regions) {
  std::ranges::sort(regions, {}, &Region::start_key);
  std::string_view next;
  for (const Region& region : regions) {
    const bool is_last = &region == &regions.back();
    if (region.start_key != next || region.end_key.empty() != is_last) break;
    if (is_last) return {};
    next = region.end_key;
  }
  return UnavailableError(
      "the regions of {} have a gap or an overlap at row {}; if that lasts, have "
      "the table checked with HBCK2",
      table.ToString(), Quote(next));
}

}  // namespace hbulk
