#include "jobs/target.h"

#include "base/errors.h"
#include "base/stopwatch.h"
#include "records/mapping/row_key.h"
#include "store/table/table_mapping.h"
#include "store/table/table_settings.h"
#include "store/write/splits.h"

namespace hbulk {
namespace {

// Bytes of cells before compression. It leaves a region room to grow before HBase splits it.
constexpr uint64_t kNewRegionBytes = 2 * kGiB;

Result<RegionOptions> ResolveRegions(const Cluster& cluster, RegionOptions regions,
                                     const Target::Hints& hints) {
  // An output with no split keys keeps the regions of the table that it replaces.
  if (hints.table && hints.replaces && regions.count == 1)
    return UsageError("--replace cannot merge a table into one region; leave out --regions 1");
  if (hints.table && !(hints.replaces && SetsRegions(regions))) {
    if (SetsRegions(regions) && !hints.may_create) {
      return UsageError("the table has regions of its own; leave out --regions and --splits");
    }
    HB_ASSIGN(Catalog* const catalog, cluster.catalog());
    HB_ASSIGN(const std::vector<Region> present, catalog->Regions(hints.table->name));
    return RegionOptions{.splits = SplitsOf(present), .max_file_size = regions.max_file_size};
  }
  if (SetsRegions(regions)) {
    HB_ASSIGN(regions.splits, NormaliseSplits(std::move(regions.splits)));
  } else if (hints.salt > 0) {
    regions = {.splits = RowKey::SaltSplits(hints.salt), .max_file_size = regions.max_file_size};
  } else if (hints.may_create) {
    regions.bytes_each = kNewRegionBytes;
  }
  return regions;
}

}  // namespace

Result<Target> Target::Resolve(const Cluster& cluster, const OutputOptions& output,
                               const CellPolicy& policy, const Hints& hints) {
  const int64_t now = NowMillis();
  Target target{.families = output.files.table,
                .timestamp = policy.timestamp.value_or(now),
                .expired_before = policy.expired_before};
  HB_ASSIGN(target.regions, ResolveRegions(cluster, output.regions, hints));
  if (!hints.table) {
    if (hints.new_ttl_seconds)
      target.expired_before[""] = now - int64_t{*hints.new_ttl_seconds} * 1000;
    return target;
  }
  if (!hints.allow_other_mapping) target.mapped_table = hints.table;
  HB_ASSIGN(const ClusterConfig* config, cluster.config());
  FileSettings settings;
  AdoptFamilies(*hints.table, config->site, settings);
  target.families = std::move(settings.table);
  for (const auto& [name, family] : hints.table->families) {
    // MIN_VERSIONS keeps a cell past the TTL, so then none is refused as expired.
    const RetentionRules rules = RulesOf(family);
    if (rules.ttl_seconds && rules.min_versions == 0) {
      target.expired_before[name] = now - *rules.ttl_seconds * 1000;
    }
  }
  return target;
}

Status Target::CheckMapping(std::string_view json) const {
  return mapped_table ? CheckFitsMapping(*mapped_table, json) : Status();
}

void Target::ApplyTo(OutputOptions& output) const {
  output.regions = regions;
  output.files.table = families;
}

void Target::ApplyTo(CellPolicy& policy) const {
  policy.timestamp = timestamp;
  policy.expired_before = expired_before;
}

}  // namespace hbulk
