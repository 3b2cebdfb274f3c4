// How files spread over regions.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "store/write/manifest.h"
#include "tools/console.h"

namespace hbulk {

struct RegionTotal {
  void AddFile(uint64_t file_cells, uint64_t file_size) {
    ++files;
    cells += file_cells;
    bytes += file_size;
  }

  std::string start_key;
  uint64_t files = 0;
  uint64_t cells = 0;
  uint64_t bytes = 0;
};

std::vector<RegionTotal> EmptyRegions(std::span<const std::string> splits);

std::vector<RegionTotal> TotalsByRegion(std::span<const std::string> splits,
                                        std::span<const OutputFile> files);
uint64_t BytesOf(std::span<const OutputFile> files);

// Returns a table with a bar for each region's size. If there are many regions, it shows only the
// largest and the smallest.
std::string DescribeRegions(std::span<const RegionTotal> regions);

Json RegionsAsJson(std::span<const RegionTotal> regions);

}  // namespace hbulk
