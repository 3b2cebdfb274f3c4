// Between a table's descriptor and hbulk's own settings.
#pragma once

#include <map>

#include "hbulk/cluster/cluster.h"
#include "hbulk/jobs/output.h"
#include "hbulk/jobs/table_options.h"
#include "hbulk/store/retention_rules.h"

namespace hbulk {

// Makes the table's families the base of `settings`, and the only ones allowed. `site` tells which
// zstd the cluster has.
void AdoptFamilies(const TableDescriptor& table, const SiteConfig& site, FileSettings& settings);

// The same, and also the table's regions, and its TTLs as limits on timestamps.
Status AdoptTable(const Cluster& cluster, const TableDescriptor& table, OutputOptions& output,
                  CellPolicy& policy);

// A missing table is an error, unless `may_create`, and the cluster can.
Result<std::optional<TableDescriptor>> FindTable(const Cluster& cluster, const std::string& table,
                                                 bool may_create);
Result<TableDescriptor> DescribeExisting(const Cluster& cluster, const std::string& table);

// What the family keeps in a major compaction.
RetentionRules RulesOf(const Attributes& family);

// Fails if the table keeps or deletes this family's cells by rules that hbulk lacks.
Status CheckRulesAreKnown(const TableDescriptor& table, std::string_view family);

TableDescriptor NewDescriptor(const TableName& name,
                              const std::map<std::string, FileOptions>& families,
                              const NewTableOptions& options);

// Makes a new family keep what `rules` say, but for what `options` choose.
void ApplyRules(const RetentionRules& rules, const NewTableOptions& options, Attributes& family);

// An attribute of a family that keeps one version only because hbulk made it before it had the
// data.
inline constexpr const char* kAssumedVersionsMark = "HBULK_ASSUMED_VERSIONS";

}  // namespace hbulk
