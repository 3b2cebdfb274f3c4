#pragma once

#include <optional>
#include <vector>

#include "hbulk/scan.h"
#include "store/read/hbase_layout.h"

namespace hbulk {

// A scan's options, settled against the mapping that its table remembers.
struct ScanPlan {
  // Whether the table's mapping could make a difference, so that its descriptor is worth asking
  // for.
  static bool MayUseMapping(const ScanOptions& options);

  static Result<ScanPlan> Make(ScanOptions options, const std::optional<TableDescriptor>& table);

  ScanOptions options;            // Its `row` is a stored key.
  std::vector<RowBounds> ranges;  // In order. A salted table has one for each bucket of a prefix.
  bool has_tables_mapping = false;
  bool has_translated_key = false;
};

}  // namespace hbulk
