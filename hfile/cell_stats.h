#pragma once

#include <algorithm>
#include <cstdint>

#include "hfile/plain_cells.h"

namespace hbulk {

// What the file info records about a file's cells.
struct CellStats {
  uint64_t cells = 0;
  uint64_t key_bytes = 0;
  uint64_t value_bytes = 0;
  uint64_t family_markers = 0;
  // Zero if there is a DeleteColumn or DeleteFamily marker. Such a marker masks older cells too,
  // and HBase skips a file whose time range misses that of a read.
  int64_t min_timestamp = kLatestTimestamp;
  int64_t max_timestamp = -1;
  int64_t earliest_put = kLatestTimestamp;
  uint64_t max_sequence_id = 0;
  size_t max_tags_size = 0;

  static CellStats Of(CellSpan cells, CellLayout layout);
  void Add(const CellStats& other);
};

// The number of Puts in a block's first column, its last column, and the column that has the most.
// A column may continue in the next block.
struct VersionCounts {
  static VersionCounts Of(CellSpan cells, const CellStats& stats);

  uint64_t first = 0;
  uint64_t last = 0;
  uint64_t most = 0;
};

}  // namespace hbulk
