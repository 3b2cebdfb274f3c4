#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/address.h"
#include "store/table/table.h"

namespace hbulk {

// One region of a table, as hbase:meta or a Thrift gateway describes it.
struct Region {
  std::string start_key;
  std::string end_key;  // Not included; empty for the last region.
  // A Thrift gateway does not give the fields below.
  std::string name;
  uint64_t id = 0;
  std::optional<Address> server;
  // The earliest and the latest time that a server opened the region, among the three versions that
  // hbase:meta keeps.
  int64_t first_opened = INT64_MAX;
  int64_t last_opened = 0;
};

// The start keys of all but the first of a table's regions.
std::vector<std::string> SplitsOf(std::span<const Region> regions);

// Sorts a table's regions. Fails with kUnavailable unless they cover every row exactly once, which
// they do not in the midst of a split or a merge.
Status CheckChain(const TableName& table, std::vector<Region>& regions);

}  // namespace hbulk
