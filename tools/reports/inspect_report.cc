#include "tools/reports/inspect_report.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/format.h"
#include "base/text.h"
#include "store/write/splits.h"
#include "tools/console.h"
#include "tools/reports/regions_report.h"

namespace hbulk {
namespace {

double Ratio(uint64_t part, uint64_t whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<uint64_t>(whole, 1));
}

std::vector<RegionTotal> InspectedRegions(const InspectSummary& summary) {
  std::vector<RegionTotal> regions = EmptyRegions(summary.splits);
  for (const FileReport& file : summary.files) {
    regions[RegionOf(summary.splits, file.first_row)].AddFile(file.cells, file.size);
  }
  return regions;
}

// The least and greatest size that an element of a histogram counts.
std::pair<uint64_t, uint64_t> SizesOf(size_t element) {
  return {(uint64_t{1} << element) / 2, (uint64_t{1} << element) - 1};
}

std::string DescribeFilter(const std::optional<FileReport::Filter>& filter) {
  if (!filter) return "none";
  return StrFormat("{}, {} (room for {}), {} in {}, {} hashes", filter->type,
                   CountOf(filter->keys, "key"), FormatCount(filter->capacity),
                   FormatSize(filter->bytes), CountOf(filter->chunks, "chunk"), filter->hashes);
}

std::string DescribeFile(const FileReport& file) {
  std::string text = file.path + "\n";
  const auto line = [&](std::string_view label, std::string_view value) {
    text += StrFormat("  {:<14} {}\n", label, value);
  };
  line("format", StrFormat("HFile v{}, {}", file.version, Escape(file.comparator)));
  line("size",
       StrFormat("{}, {} uncompressed, ratio {:.2f}", FormatSize(file.size),
                 FormatSize(file.uncompressed_size), Ratio(file.uncompressed_size, file.size)));
  line("compression", file.compression);
  line("encoding", file.encoding);
  line("cells", FormatCount(file.cells));
  if (file.cells > 0) {
    line("family", Escape(file.family));
    line("first row", Escape(file.first_row));
    line("last row", Escape(file.last_row));
  }
  if (const auto& range = file.time_range)
    line("time range", StrFormat("{} to {}", (*range)[0], (*range)[1]));
  line("index", StrFormat("{}, {} at the root, {}", CountOf(file.index_levels, "level"),
                          FormatCount(file.root_index_entries), FormatSize(file.index_bytes)));
  line("bloom", DescribeFilter(file.bloom));
  line("delete bloom", DescribeFilter(file.delete_family_bloom));
  for (const std::string& name : file.meta_blocks) line("meta block", Escape(name));
  text += "  offsets in the trailer\n";
  for (const auto& [name, offset] : file.offsets)
    text += StrFormat("    {:<30} {}\n", name, offset);
  text += "  file info\n";
  for (const auto& [key, value] : file.file_info) {
    text += StrFormat("    {:<30} {}\n", key, Shortened(value, 200));
  }
  return text;
}

std::string DescribeTable(const InspectSummary& summary) {
  size_t width = 4;
  uint64_t largest = 0;
  RegionTotal all;
  uint64_t uncompressed = 0;
  for (const FileReport& file : summary.files) {
    width = std::max(width, file.path.size());
    largest = std::max(largest, file.size);
    all.AddFile(file.cells, file.size);
    uncompressed += file.uncompressed_size;
  }
  std::string text;
  const auto line = [&](const auto&... columns) {
    text += StrFormat("{1:<{0}}  {2:>13} {3:>10}  {4:<6} {5:<12} {6:<18} {7:<18} {8}", width,
                      columns...);
    EndLine(text);
  };
  line("file", "cells", "size", "codec", "encoding", "first row", "last row", "");
  for (const FileReport& file : summary.files) {
    line(file.path, FormatCount(file.cells), FormatSize(file.size), file.compression, file.encoding,
         Shortened(Escape(file.first_row), 18), Shortened(Escape(file.last_row), 18),
         summary.splits.empty() ? Bar(Ratio(file.size, largest), 12) : "");
  }
  text +=
      StrFormat("{}, {}, {}, compression ratio {:.2f}\n", CountOf(all.files, "file"),
                CountOf(all.cells, "cell"), FormatSize(all.bytes), Ratio(uncompressed, all.bytes));
  if (summary.splits.empty()) return text;
  return StrFormat("{}\n{}\n{}", text, CountOf(summary.splits.size() + 1, "region"),
                   DescribeRegions(InspectedRegions(summary)));
}

std::string DescribeHistogram(std::string_view title, const CellReport::Histogram& counts) {
  std::string text = StrFormat("\n{}\n", title);
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) continue;
    const auto [least, greatest] = SizesOf(i);
    text += StrFormat("  {:>9} to {:<9} {:>15}  {}", least, greatest, FormatCount(counts[i]),
                      Bar(Ratio(counts[i], std::ranges::max(counts)), 28));
    EndLine(text);
  }
  return text;
}

std::string DescribeStats(const CellReport& stats) {
  std::string text =
      StrFormat("\n{}, {}, {}\n", CountOf(stats.rows, "row"), CountOf(stats.cells, "cell"),
                CountOf(stats.markers, "delete marker"));
  text += DescribeHistogram("key sizes in bytes", stats.key_sizes);
  text += DescribeHistogram("value sizes in bytes", stats.value_sizes);
  text += "\nlargest rows\n";
  for (const CellReport::Row& row : stats.largest_rows) {
    text += StrFormat("  {:>10} {:>18}  {}\n", FormatSize(row.bytes), CountOf(row.cells, "cell"),
                      Shortened(Escape(row.row), 200));
  }
  return text;
}

Json FilterAsJson(const std::optional<FileReport::Filter>& filter) {
  if (!filter) return nullptr;
  return {{"type", filter->type},   {"keys", filter->keys},     {"capacity", filter->capacity},
          {"bytes", filter->bytes}, {"chunks", filter->chunks}, {"hashes", filter->hashes}};
}

Json FileAsJson(const FileReport& file) {
  Json meta_blocks = Json::array();
  for (const std::string& name : file.meta_blocks) meta_blocks.push_back(Escape(name));
  return {{"path", file.path},
          {"size", file.size},
          {"uncompressed_size", file.uncompressed_size},
          {"compression_ratio", Ratio(file.uncompressed_size, file.size)},
          {"cells", file.cells},
          {"version", file.version},
          {"comparator", Escape(file.comparator)},
          {"compression", file.compression},
          {"encoding", file.encoding},
          {"family", Escape(file.family)},
          {"first_row", Escape(file.first_row)},
          {"last_row", Escape(file.last_row)},
          {"time_range", file.time_range ? Json(*file.time_range) : Json()},
          {"index",
           {{"levels", file.index_levels},
            {"root_entries", file.root_index_entries},
            {"bytes", file.index_bytes}}},
          {"bloom", FilterAsJson(file.bloom)},
          {"delete_family_bloom", FilterAsJson(file.delete_family_bloom)},
          {"offsets", file.offsets},
          {"meta_blocks", std::move(meta_blocks)},
          {"file_info", file.file_info}};
}

Json HistogramAsJson(const CellReport::Histogram& counts) {
  Json list = Json::array();
  for (size_t i = 0; i < counts.size(); ++i) {
    const auto [least, greatest] = SizesOf(i);
    if (counts[i] > 0) list.push_back({{"min", least}, {"max", greatest}, {"cells", counts[i]}});
  }
  return list;
}

Json StatsAsJson(const CellReport& stats) {
  Json rows = Json::array();
  for (const CellReport::Row& row : stats.largest_rows) {
    rows.push_back({{"row", Escape(row.row)}, {"cells", row.cells}, {"bytes", row.bytes}});
  }
  return {{"rows", stats.rows},
          {"cells", stats.cells},
          {"markers", stats.markers},
          {"key_sizes", HistogramAsJson(stats.key_sizes)},
          {"value_sizes", HistogramAsJson(stats.value_sizes)},
          {"largest_rows", std::move(rows)}};
}

}  // namespace

std::string DescribeInspection(const InspectSummary& summary, bool in_full) {
  std::string text = in_full ? "" : DescribeTable(summary);
  for (size_t i = 0; in_full && i < summary.files.size(); ++i)
    text += DescribeFile(summary.files[i]);
  return summary.stats ? text + DescribeStats(*summary.stats) : text;
}

Status PrintInspectionAsJson(const InspectSummary& summary) {
  Json json = {{"files", Json::array()}, {"regions", RegionsAsJson(InspectedRegions(summary))}};
  for (const FileReport& file : summary.files) json["files"].push_back(FileAsJson(file));
  if (summary.stats) json["stats"] = StatsAsJson(*summary.stats);
  return PrintJson(json);
}

}  // namespace hbulk
