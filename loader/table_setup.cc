#include "loader/table_setup.h"

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"
#include "hbase/find_table.h"
#include "loader/load_checks.h"
#include "loader/replace_checks.h"
#include "loader/temporary_table.h"
#include "store/table/table_mapping.h"
#include "store/table/table_settings.h"
#include "store/write/splits.h"

namespace hbulk {

Status TableSetup::Check(TableDescriptor& table) {
  HB_ASSIGN(const TableDescriptor added,
            FamiliesToAdd(table, options_.destination, options_.files));
  if (!added.families.empty() && options_.destination.method == LoadMethod::kPuts) {
    return UsageError(
        "hbulk adds no family through a Thrift gateway; in HBase's shell, run: alter '{}', {}",
        summary_.table, Quote(added.families.begin()->first));
  }
  const NewTableOptions& wanted = options_.destination.new_table;
  if (!summary_.created && added.families.empty() && !options_.destination.atomic &&
      wanted.versions)
    summary_.report.notes.insert(
        "The table was there already, so --versions and --ttl were not applied.");
  table.families.insert(added.families.begin(), added.families.end());
  HB_TRY(CheckSuitsSources(table));
  if (!added.families.empty() && !options_.dry_run) {
    HB_ASSIGN(HBaseClient* const hbase, cluster_.hbase());
    HB_TRY(hbase->master().AddFamilies(added));
  }
  if (!sources_.manifest.markers_dropped || options_.destination.allow_dropped_markers) return {};
  TableScan any{.raw = true, .rows_per_call = 1};
  for (const auto& [family, options] : sources_.families) any.columns.push_back({family});
  HB_ASSIGN(Catalog* const catalog, cluster_.catalog());
  return catalog->Scan(table.name, any, [&](std::span<const Cell> cells) -> Result<bool> {
    if (cells.empty()) return true;
    return UsageError(
        "{} comes from a major compaction, which dropped its delete markers, and {} has data "
        "that they may have deleted; load into an empty table, or give --allow-dropped-markers",
        options_.directory, summary_.table);
  });
}

Status TableSetup::CheckSuitsSources(const TableDescriptor& table) {
  HB_ASSIGN(const ClusterConfig* config, cluster_.config());
  FileSettings settings;
  AdoptFamilies(table, config->site, settings);
  for (const auto& [family, options] : sources_.families) HB_TRY(settings.For(family).status());
  if (!options_.destination.allow_other_mapping)
    HB_TRY(CheckFitsMapping(table, sources_.manifest.mapping));
  return summary_.created ? Status() : CheckVersions(table);
}

// Fails if a family keeps fewer versions than the data has, and either hbulk only assumed that
// limit, or --versions or the table that the cells came from asks for more. A limit that the
// table's owner chose applies as it does to Puts, with at most a note.
Status TableSetup::CheckVersions(const TableDescriptor& table) {
  std::optional<std::map<std::string, uint32_t>> present;
  for (const auto& [name, family] : table.families) {
    const uint32_t kept = RulesOf(family).max_versions;
    uint32_t wanted = kept == 1 && family.values.contains(kAssumedVersionsMark) ? UINT32_MAX : kept;
    if (const auto& rules = sources_.manifest.source_rules; rules.contains(name))
      wanted = rules.at(name).max_versions;
    wanted = options_.destination.new_table.versions.value_or(wanted);
    if (wanted <= kept && sources_.manifest.files.empty()) continue;
    if (!present) {
      HB_ASSIGN(present, sources_.CountVersions(cluster_, options_.resources));
    }
    if (const uint32_t needed = std::min(wanted, (*present)[name]); needed > kept) {
      return UsageError(
          "the family {0} of {1} keeps {2}, and would drop the rest of the {3} that the data has; "
          "to accept that, give --create --versions {4}, or else run in HBase's shell: alter "
          "'{1}', NAME => {0}, VERSIONS => {3}",
          Quote(name), summary_.table, CountOf(kept, "version"), needed, kept);
    }
    if ((*present)[name] <= kept) continue;
    summary_.report.notes.insert(
        StrFormat("The family {} keeps {}, so older ones in the data do not show.", Quote(name),
                  CountOf(kept, "version")));
  }
  return {};
}

Result<TableDescriptor> TableSetup::DescribeNewTable(const TableName& name) {
  const auto& source_rules = sources_.manifest.source_rules;
  std::map<std::string, FileOptions> families;
  for (const std::vector<std::string>* list :
       {&options_.families, &options_.destination.added_families}) {
    for (const std::string& family : *list) {
      HB_ASSIGN(families[family], options_.files.For(family));
    }
  }
  for (const auto& [family, rules] : source_rules) {
    HB_ASSIGN(families[family], options_.files.For(family));
  }
  for (const auto& [family, options] : sources_.families) {
    HB_ASSIGN(families[family], options_.files.For(family, options));
  }
  if (families.empty())
    return InputError("there are no cells, and so no families to make a table of");
  const NewTableOptions& chosen = options_.destination.new_table;
  NewTableOptions settings = chosen;
  if (!chosen.versions) {
    HB_ASSIGN(const auto present, sources_.CountVersions(cluster_, options_.resources));
    for (const auto& [family, versions] : present) {
      if (versions > settings.versions.value_or(1) && !source_rules.contains(family))
        settings.versions = versions;
    }
  }
  if (settings.versions != chosen.versions) {
    summary_.report.notes.insert(StrFormat(
        "The table keeps {} versions, as the data has that many; --versions sets another.",
        FormatCount(*settings.versions)));
  }
  TableDescriptor table = NewDescriptor(name, families, settings);
  for (const auto& [family, rules] : source_rules)
    ApplyRules(rules, chosen, table.families[family]);
  return table;
}

// A copy has all of its source's settings, but for those that options give.
Result<TableDescriptor> TableSetup::DescribeCopy(TableDescriptor table) {
  const Destination& destination = options_.destination;
  for (auto& [name, family] : table.families) {
    ApplyChoices(options_.files.all, family);
    if (const auto own = options_.files.families.find(name); own != options_.files.families.end())
      ApplyChoices(own->second, family);
    if (destination.new_table.versions || destination.new_table.ttl_seconds)
      ApplyRules(RulesOf(family), destination.new_table, family);
  }
  table.attributes.values.erase(kTemporaryTableMark);
  HB_ASSIGN(TableDescriptor added, FamiliesToAdd(table, destination, options_.files));
  table.families.merge(added.families);
  return table;
}

Result<TableDescriptor> TableSetup::DescribeReplacement(TableDescriptor table) {
  HB_ASSIGN(HBaseClient* const hbase, cluster_.hbase());
  HB_TRY(CheckShrink(*hbase, table, options_.destination, sources_));
  HB_ASSIGN(TableDescriptor added, FamiliesToAdd(table, options_.destination, options_.files));
  table.families.merge(added.families);
  HB_TRY(CheckSuitsSources(table));
  return table;
}

Result<std::vector<std::string>> TableSetup::ChooseSplits(
    const std::optional<TableDescriptor>& replaced) {
  if (!replaced) return sources_.SuggestSplits(cluster_);
  HB_ASSIGN(std::vector<std::string> splits, ReadSplitsOf(cluster_, sources_.directory));
  if (!splits.empty()) return splits;
  HB_ASSIGN(Catalog* const catalog, cluster_.catalog());
  HB_ASSIGN(const std::vector<Region> regions, catalog->Regions(replaced->name));
  return SplitsOf(regions);
}

Result<std::optional<TableDescriptor>> TableSetup::Create(
    const TableName& name, const std::optional<TableDescriptor>& replaced) {
  const Destination& destination = options_.destination;
  const Manifest& manifest = sources_.manifest;
  HB_ASSIGN(TableDescriptor table, replaced                ? DescribeReplacement(*replaced)
                                   : manifest.source_table ? DescribeCopy(*manifest.source_table)
                                                           : DescribeNewTable(name));
  table.name = name;
  std::map<std::string, std::string>& attributes = table.attributes.values;
  if (!manifest.mapping.empty() &&
      (destination.create || attributes.contains(TableMapping::kAttribute)))
    attributes[TableMapping::kAttribute] = manifest.mapping;
  if (destination.atomic || destination.replace) attributes[kTemporaryTableMark] = name.qualifier;
  HB_ASSIGN(const std::vector<std::string> splits, ChooseSplits(replaced));
  summary_.created = !replaced;
  summary_.table_regions = splits.size() + 1;
  if (options_.dry_run) return std::nullopt;
  HB_ASSIGN(Catalog* const catalog, cluster_.catalog());
  const Status created = catalog->Create(table, splits);
  // The master may still have been working on the request of a run that was killed.
  if (created.code() != Status::Code::kExists)
    HB_TRY(created.Within("cannot create " + name.ToString()));
  HB_TRY(catalog->Regions(name).status());
  return FindTable(cluster_, name.ToString(), /*may_create=*/false);
}

}  // namespace hbulk
