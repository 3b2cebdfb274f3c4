#include "hbulk/tools/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "hbulk/base/text.h"
#include "hbulk/tools/console.h"

namespace hbulk {
namespace {

std::vector<RegionTotal> TotalsByRegion(const BuildSummary& summary) {
  std::vector<RegionTotal> regions(1);
  for (const std::string& split : summary.splits) regions.push_back({split});
  for (const OutputFile& file : summary.files) {
    RegionTotal& region = regions[file.region];
    ++region.files;
    region.cells += file.cells;
    region.bytes += file.size;
  }
  return regions;
}

uint64_t OutputBytes(const BuildSummary& summary) {
  uint64_t total = 0;
  for (const OutputFile& file : summary.files) total += file.size;
  return total;
}

std::string Shortened(std::string text, size_t width) {
  return text.size() <= width ? text : text.substr(0, width - 3) + "...";
}

std::string DescribeRecords(const BuildSummary::Records& records) {
  std::string text =
      fmt::format("{} read = {} written", FormatCount(records.read), FormatCount(records.written));
  for (const auto& [count, fate] :
       {std::pair(records.rejected, "rejected"), std::pair(records.merged, "merged"),
        std::pair(records.without_cells, "without cells")}) {
    if (count > 0) text += fmt::format(" + {} {}", FormatCount(count), fate);
  }
  return text;
}

}  // namespace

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
    text = fmt::format("  the {} largest and smallest:\n", kExtremes);
  } else {
    std::ranges::sort(shown);
  }
  for (const size_t i : shown) {
    const RegionTotal& region = regions[i];
    text +=
        fmt::format("  {:>6}  {:<24} {:>10}  {}", i,
                    i == 0 ? "(start)" : Shortened(Escape(region.start_key), 24),
                    FormatSize(region.bytes), Bar(static_cast<double>(region.bytes) / largest, 28));
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

std::string DescribeBuild(const BuildSummary& summary, const OutputOptions& options) {
  const BuildSummary::Seconds& seconds = summary.seconds;
  std::string text = options.dry_run ? "Dry run: nothing was written.\n"
                                     : fmt::format("Built {}\n", options.directory);
  const auto line = [&](std::string_view label, std::string_view value) {
    text += fmt::format("  {:<8} {}\n", label, value);
  };
  if (!summary.columns.empty()) line("columns", Shortened(summary.columns, 400));
  line("records", DescribeRecords(summary.records));
  for (const std::string& reason : summary.first_rejects) line("rejected", reason);
  if (!summary.rejects_path.empty()) line("rejects", "all are in " + summary.rejects_path);
  line("cells", FormatCount(summary.cells));
  if (!options.dry_run) {
    line("files", fmt::format("{}, {} from {} of input", FormatCount(summary.files.size()),
                              FormatSize(OutputBytes(summary)), FormatSize(summary.input_bytes)));
  }
  if (summary.merge_passes > 0) {
    line("spilled", fmt::format("{}, merged in {} pass{}", FormatSize(summary.spilled_bytes),
                                summary.merge_passes, summary.merge_passes == 1 ? "" : "es"));
  }
  line("time",
       fmt::format("{:.2f} s: read {:.2f}, merge {:.2f}, write {:.2f}, sync {:.2f}",
                   seconds.total(), seconds.read, seconds.merge, seconds.write, seconds.sync));
  const size_t regions = summary.splits.size() + 1;
  if (regions < options.regions.count) {
    line("regions", fmt::format("{} of the {} asked for, as there are too few distinct rows",
                                regions, options.regions.count));
  } else if (regions > 1) {
    line("regions", FormatCount(regions));
  }
  if (regions > 1 && !options.dry_run) text += DescribeRegions(TotalsByRegion(summary));
  return text;
}

std::string BuildAsJson(const BuildSummary& summary) {
  using Json = nlohmann::ordered_json;
  Json regions = Json::array();
  for (const RegionTotal& region : TotalsByRegion(summary)) {
    regions.push_back({{"start_key", Escape(region.start_key)},
                       {"files", region.files},
                       {"cells", region.cells},
                       {"bytes", region.bytes}});
  }
  const BuildSummary::Seconds& seconds = summary.seconds;
  const Json json = {{"records_read", summary.records.read},
                     {"records_written", summary.records.written},
                     {"records_rejected", summary.records.rejected},
                     {"records_merged", summary.records.merged},
                     {"records_without_cells", summary.records.without_cells},
                     {"cells", summary.cells},
                     {"files", summary.files.size()},
                     {"columns", summary.columns},
                     {"rejects", summary.rejects_path},
                     {"input_bytes", summary.input_bytes},
                     {"output_bytes", OutputBytes(summary)},
                     {"spilled_bytes", summary.spilled_bytes},
                     {"merge_passes", summary.merge_passes},
                     {"seconds",
                      {{"total", seconds.total()},
                       {"read", seconds.read},
                       {"merge", seconds.merge},
                       {"write", seconds.write},
                       {"sync", seconds.sync}}},
                     {"regions", std::move(regions)}};
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace hbulk
