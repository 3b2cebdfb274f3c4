#include "tools/reports/regions_report.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/format.h"
#include "base/text.h"

namespace hbulk {

std::vector<RegionTotal> EmptyRegions(std::span<const std::string> splits) {
  std::vector<RegionTotal> regions(1);
  for (const std::string& split : splits) regions.push_back({split});
  return regions;
}

std::vector<RegionTotal> TotalsByRegion(std::span<const std::string> splits,
                                        std::span<const OutputFile> files) {
  std::vector<RegionTotal> regions = EmptyRegions(splits);
  for (const OutputFile& file : files) regions[file.region].AddFile(file.cells, file.size);
  return regions;
}

uint64_t BytesOf(std::span<const OutputFile> files) {
  uint64_t total = 0;
  for (const OutputFile& file : files) total += file.size;
  return total;
}

std::string DescribeRegions(std::span<const RegionTotal> regions) {
  constexpr size_t kMostShown = 32;
  constexpr size_t kExtremes = 4;
  std::vector<size_t> shown(regions.size());
  std::iota(shown.begin(), shown.end(), 0);
  std::ranges::stable_sort(shown, std::greater(), [&](size_t i) { return regions[i].bytes; });
  const auto largest = static_cast<double>(std::max<uint64_t>(regions[shown.front()].bytes, 1));
  std::string text;
  if (regions.size() > kMostShown) {
    shown.erase(shown.begin() + kExtremes, shown.end() - kExtremes);
    text = StrFormat("  the {} largest and smallest:\n", kExtremes);
  } else {
    std::ranges::sort(shown);
  }
  for (const size_t i : shown) {
    const RegionTotal& region = regions[i];
    text +=
        StrFormat("  {:>6}  {:<24} {:>10}  {}", i,
                  i == 0 ? "(start)" : Shortened(Escape(region.start_key), 24),
                  FormatSize(region.bytes), Bar(static_cast<double>(region.bytes) / largest, 28));
    EndLine(text);
  }
  return text;
}

Json RegionsAsJson(std::span<const RegionTotal> regions) {
  Json list = Json::array();
  for (const RegionTotal& region : regions) {
    list.push_back({{"start_key", Escape(region.start_key)},
                    {"files", region.files},
                    {"cells", region.cells},
                    {"bytes", region.bytes}});
  }
  return list;
}

}  // namespace hbulk
