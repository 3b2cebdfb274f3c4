#include "tools/reports/table_report.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/bytes.h"
#include "base/format.h"
#include "base/text.h"

namespace hbulk {

std::string DescribeRegionLoads(std::span<const RegionLoad> regions) {
  constexpr size_t kBarWidth = 12;
  const auto size_of = [](const RegionLoad& one) { return one.stored_bytes + one.memstore_bytes; };
  const auto requests_of = [](const RegionLoad& one) { return one.reads + one.writes; };
  RegionLoad total;
  std::set<std::string_view> servers;
  uint64_t largest = 1;
  uint64_t busiest = 1;
  size_t server_width = 0;
  for (const RegionLoad& region : regions) {
    total.stored_bytes += size_of(region);
    total.files += region.files;
    total.reads += region.reads;
    total.writes += region.writes;
    servers.insert(region.server);
    largest = std::max(largest, size_of(region));
    busiest = std::max(busiest, requests_of(region));
    server_width = std::max(server_width, region.server.size());
  }
  std::string text;
  const auto add_line = [&](const auto&... fields) {
    text +=
        std::vformat("{0:<20}  {1:<{9}}  {2:>5}  {3:>8}  {4:>10}  {5:<12}  {6:>11}  {7:>11}  {8}",
                     std::make_format_args(fields..., server_width));
    EndLine(text);
  };
  add_line("start key", "server", "files", "locality", "size", "", "reads", "writes", "");
  const auto bar = [](uint64_t value, uint64_t most) {
    return Bar(static_cast<double>(value) / static_cast<double>(most), kBarWidth);
  };
  for (const RegionLoad& region : regions) {
    add_line(region.start_key.empty() ? "(start)" : Shortened(Escape(region.start_key), 20),
             region.server, region.files,
             region.files == 0 ? "-" : StrFormat("{:.0f}%", 100 * region.locality),
             size_of(region) == 0 && region.files > 0 ? "< 1 MiB" : FormatSize(size_of(region)),
             bar(size_of(region), largest), FormatCount(region.reads), FormatCount(region.writes),
             bar(requests_of(region), busiest));
  }
  return text + StrFormat("{} on {}: {}, {}, {} and {}\n", CountOf(regions.size(), "region"),
                          CountOf(servers.size(), "server"), CountOf(total.files, "file"),
                          FormatSize(total.stored_bytes), CountOf(total.reads, "read"),
                          CountOf(total.writes, "write"));
}

Json RegionLoadsAsJson(std::span<const RegionLoad> regions) {
  Json list = Json::array();
  for (const RegionLoad& region : regions) {
    list.push_back({{"name", Escape(region.name)},
                    {"start_key", Escape(region.start_key)},
                    {"server", region.server},
                    {"files", region.files},
                    {"bytes", region.stored_bytes},
                    {"uncompressed_bytes", region.uncompressed_bytes},
                    {"memstore_bytes", region.memstore_bytes},
                    {"locality", region.locality},
                    {"reads", region.reads},
                    {"writes", region.writes}});
  }
  return {{"regions", std::move(list)}};
}

}  // namespace hbulk
