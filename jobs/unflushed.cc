#include "jobs/unflushed.h"

#include <map>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

constexpr std::string_view kWayOn = "give --flushed-only to read just what is in files";

Status CannotAsk(const std::string& root, std::string_view reason) {
  return InputError(
      "{} is the root directory of an HBase that may hold rows which are in no file yet, and it "
      "cannot be asked: {}\nGive --conf with that cluster's site files, or {}.",
      root, reason, kWayOn);
}

Status CheckTable(const Cluster& cluster, const std::string& root, const TableName& table,
                  std::span<const std::string> regions) {
  const Result<std::string> id = ReadSmallFile(cluster, root + "/hbase.id", kKiB);
  if (id.status().code() == Status::Code::kNotFound) return {};
  HB_TRY(id.status());
  const Result<HBaseClient*> hbase = cluster.hbase();
  if (!hbase.ok()) return CannotAsk(root, hbase.status().message());
  if (!id->contains((*hbase)->cluster_id())) return CannotAsk(root, "the address is another's");
  HB_ASSIGN(const std::vector<std::string> unflushed, (*hbase)->UnflushedRegions(table));
  for (const std::string& name : unflushed) {
    // A region's name ends in ".DIRECTORY.".
    const auto is_its = [&](const std::string& region) { return name.contains(region); };
    if (std::ranges::none_of(regions, is_its)) continue;
    return InputError(
        "the table {0} has rows in memory that are in no file yet; run `flush '{0}'` in HBase's "
        "shell, read it with `scan --table`, or {1}",
        table.ToString(), kWayOn);
  }
  return {};
}

}  // namespace

Status CheckFlushed(const Cluster& cluster, const FoundStores& found) {
  std::map<std::string, std::vector<std::string>> regions_by_table;
  for (const std::string& path : found.region_paths) {
    const size_t slash = path.rfind('/');
    regions_by_table[path.substr(0, slash)].push_back(path.substr(slash + 1));
  }
  for (const auto& [path, regions] : regions_by_table) {
    // The path is ROOT/data/NAMESPACE/TABLE.
    const std::vector<std::string_view> parts = Split(path, '/');
    if (parts.size() < 4 || parts[parts.size() - 3] != "data") continue;
    const std::string root(path.data(), parts[parts.size() - 3].data() - 1);
    const TableName table{std::string(parts[parts.size() - 2]), std::string(parts.back())};
    HB_TRY(CheckTable(cluster, root, table, regions));
  }
  return {};
}

}  // namespace hbulk
