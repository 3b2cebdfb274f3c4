#include "loader/replace_checks.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/option_set.h"
#include "base/text.h"
#include "store/table/table_settings.h"

namespace hbulk {
namespace {

constexpr double kDefaultMaxShrink = 0.5;

// HBase removes a table's quota with the table.
Status CheckHasNoQuota(HBaseClient& hbase, const TableName& table) {
  const TableName quotas{"hbase", "quota"};
  HB_ASSIGN(const HBaseClient::TableState state, hbase.State(quotas));
  if (!state.enabled) return {};
  const std::string row = "t." + table.ToString();
  const TableScan settings{.start_row = row, .stop_row = row + '\0', .columns = {{"q"}}};
  const Status status = hbase.Scan(quotas, settings, [&](auto cells) -> Result<bool> {
    if (cells.empty()) return true;
    return UnsupportedError(
        "{} has a quota, which --replace would lose; remove it with set_quota in HBase's shell, "
        "and set it again afterwards",
        table.ToString());
  });
  return status.code() == Status::Code::kDenied ? status.Within("cannot look for a quota") : status;
}

// Whether the servers' figures alone show that the table holds no more than `bytes`. They count old
// versions and deleted cells too, so they cannot show the opposite.
Result<bool> IsCertainlyWithin(HBaseClient& hbase, const TableDescriptor& table,
                               const LoadSources& sources, double bytes) {
  for (const auto& [name, family] : table.families) {
    // Sizes before compression are comparable only in one encoding, and leave out MOB files.
    const auto own = sources.families.find(name);
    if (StoresMobs(family) ||
        (own != sources.families.end() &&
         !SameName(HBaseName(own->second.encoding), family.Get("DATA_BLOCK_ENCODING", "NONE"))))
      return false;
  }
  HB_ASSIGN(const std::vector<RegionLoad> regions, hbase.RegionLoads(table.name));
  uint64_t most = 0;
  // Each of the two sizes may have been rounded down.
  for (const RegionLoad& region : regions)
    most += region.uncompressed_bytes + region.memstore_bytes + 2 * kMiB;
  return static_cast<double>(most) <= bytes;
}

}  // namespace

Status CheckCanReplace(HBaseClient& hbase, const TableDescriptor& table,
                       const Destination& destination) {
  for (const auto& [name, family] : table.families) {
    if (destination.allow_unreplicated || family.Get("REPLICATION_SCOPE", "0") == "0") continue;
    return UsageError(
        "the family {} of {} is replicated, and its peers would keep the old rows; replace the "
        "table on each cluster, with --allow-unreplicated",
        Quote(name), table.name.ToString());
  }
  HB_TRY(hbase.Regions(table.name).status());
  return CheckHasNoQuota(hbase, table.name);
}

Status CheckShrink(HBaseClient& hbase, const TableDescriptor& table, const Destination& destination,
                   const LoadSources& sources) {
  const double shrink = destination.max_shrink.value_or(kDefaultMaxShrink);
  if (shrink >= 1) return {};
  if (sources.cells == 0) {
    return InputError(
        "the input has no cells, so {} was not replaced; to empty it, give --max-shrink 100%",
        table.name.ToString());
  }
  // The small addition makes up for rounding, so that a shrink of exactly the share passes.
  const double growth = (1 + 1e-12) / (1 - shrink);
  HB_ASSIGN(const bool passes,
            IsCertainlyWithin(hbase, table, sources,
                              static_cast<double>(sources.uncompressed_bytes) * growth));
  if (passes) return {};
  const auto most = static_cast<uint64_t>(static_cast<double>(sources.cells) * growth);
  uint64_t shown = 0;
  const Status counted = hbase.Scan(table.name, {}, [&](std::span<const Cell> cells) {
    return Result<bool>((shown += cells.size()) <= most);
  });
  HB_TRY(counted.Within("cannot count the table's cells for --max-shrink"));
  if (shown <= most) return {};
  return InputError(
      "the input has {}, and {} has over {}, so it would shrink by more than {} and was not "
      "replaced; check the input, or give a larger --max-shrink, up to 100%",
      CountOf(sources.cells, "cell"), table.name.ToString(), FormatCount(most),
      FormatShare(shrink));
}

}  // namespace hbulk
