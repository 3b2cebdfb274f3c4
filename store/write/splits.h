// Split keys as text: one a line, escaped, which is also what HBase's shell takes as SPLITS_FILE.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/file_system.h"

namespace hbulk {

Status CheckRegionCount(size_t count);

// Returns `count` if it is not zero. Otherwise returns enough regions to hold `total_bytes` at
// `bytes_each` a region, from 1 to kMaxRegions.
size_t ChooseRegionCount(size_t count, uint64_t bytes_each, uint64_t total_bytes);

std::string FormatSplits(std::span<const std::string> splits);

// Skips blank lines, and keeps the file's order.
Result<std::vector<std::string>> ReadSplits(const FileSystem& files, const std::string& path);

// The sorted splits of an output directory; none if it has no such file.
Result<std::vector<std::string>> ReadSplitsOf(const FileSystem& files,
                                              const std::string& directory);

// The index of the region that holds `row`. Requires sorted splits.
size_t RegionOf(std::span<const std::string> splits, std::string_view row);

// Sorts, drops repeats, and checks that each key is a possible row.
Result<std::vector<std::string>> NormaliseSplits(std::vector<std::string> splits);

}  // namespace hbulk
