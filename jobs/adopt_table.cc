#include "jobs/adopt_table.h"

#include "base/errors.h"
#include "base/stopwatch.h"
#include "store/table/table_settings.h"

namespace hbulk {

Status AdoptTable(const Cluster& cluster, const TableDescriptor& table, OutputOptions& output,
                  CellPolicy& policy) {
  HB_ASSIGN(const ClusterConfig* config, cluster.config());
  HB_ASSIGN(Catalog* const catalog, cluster.catalog());
  HB_ASSIGN(const std::vector<Region> regions, catalog->Regions(table.name));
  output.regions = {.splits = SplitsOf(regions), .max_file_size = output.regions.max_file_size};
  AdoptFamilies(table, config->site, output.files);
  for (const auto& [name, family] : table.families) {
    const RetentionRules rules = RulesOf(family);
    if (rules.ttl_seconds && rules.min_versions == 0)
      policy.expired_before[name] = NowMillis() - *rules.ttl_seconds * 1000;
  }
  return {};
}

Status TableDecidesRegions() {
  return UsageError("the table has regions of its own; leave out --regions and --splits");
}

}  // namespace hbulk
