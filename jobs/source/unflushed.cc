#include "jobs/source/unflushed.h"

#include <map>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

constexpr std::string_view kWayOn = "give --flushed-only to read just what is in files";

Status CannotAsk(const Path& root, std::string_view reason) {
  return InputError(
      "{} is the root directory of an HBase that may hold rows which are in no file yet, and it "
      "cannot be asked: {}\nGive --conf with that cluster's site files, or {}.",
      root, reason, kWayOn);
}

Status CheckTable(const Cluster& cluster, const Path& root, const TableName& table,
                  std::span<const std::string> regions) {
  const Result<std::string> id = ReadSmallFile(cluster, root / "hbase.id", kKiB);
  if (id.status().code() == Status::Code::kNotFound) return {};
  HB_TRY(id.status());
  const Result<HBaseClient*> hbase = cluster.hbase();
  if (!hbase.ok()) return CannotAsk(root, hbase.status().message());
  if (!id->contains((*hbase)->cluster_id())) return CannotAsk(root, "the address is another's");
  HB_ASSIGN(const std::vector<RegionLoad> loads, (*hbase)->RegionLoads(table));
  for (const RegionLoad& load : loads) {
    // A region's name ends in ".DIRECTORY.".
    const auto is_its = [&](const std::string& region) { return load.name.contains(region); };
    if (load.memstore_bytes == 0 || std::ranges::none_of(regions, is_its)) continue;
    return InputError(
        "the table {0} has rows in memory that are in no file yet; run `flush '{0}'` in HBase's "
        "shell, read it with `scan --table`, or {1}",
        table.ToString(), kWayOn);
  }
  return {};
}

}  // namespace

Status CheckFlushed(const Cluster& cluster, const FoundStores& found) {
  std::map<Path, std::vector<std::string>> regions_by_table;
  for (const Path& path : found.region_paths)
    regions_by_table[path.Parent()].emplace_back(path.name());
  for (const auto& [path, regions] : regions_by_table) {
    // The path is ROOT/data/NAMESPACE/TABLE.
    if (path.Parent(2).name() != "data") continue;
    const TableName table{std::string(path.Parent().name()), std::string(path.name())};
    HB_TRY(CheckTable(cluster, path.Parent(3), table, regions));
  }
  return {};
}

}  // namespace hbulk
