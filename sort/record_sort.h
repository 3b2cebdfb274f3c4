#pragma once

#include <span>

#include "sort/record.h"

namespace hbulk {

// Packs up to seven bytes of `key` from `depth` on, and then their count (8 if more follow), into
// an integer. Keys that share their first `depth` bytes sort as these integers do, unless the
// integers tie. Requires padding, and depth <= key.size().
inline uint64_t KeyWord(std::string_view key, size_t depth) {
  const size_t rest = key.size() - depth;
  const uint64_t kept = ~(UINT64_MAX >> (8 * std::min<size_t>(rest, 7)));
  return (LoadBig<uint64_t>(key.data() + depth) & kept) | std::min<size_t>(rest, 8);
}

// The bytes of `space` that SortRecords needs for each record.
inline constexpr size_t kSortSpacePerRecord = 16;

// Sorts like std::sort, several times faster, on one thread. It skips whatever prefix the keys
// share, sorts their next word with vector instructions, and repeats within each group that ties.
void SortRecords(std::span<Record> records, Buffer& space);

}  // namespace hbulk
