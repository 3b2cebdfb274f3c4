// Between a table's descriptor and hbulk's own settings.
#pragma once

#include <map>

#include "hbulk/retention_rules.h"
#include "hbulk/store_options.h"
#include "hbulk/table_options.h"
#include "io/net/site_config.h"
#include "store/table/table.h"

namespace hbulk {

// Makes the table's families the base of `settings`, and the only ones allowed. `site` tells which
// zstd the cluster has.
void AdoptFamilies(const TableDescriptor& table, const SiteConfig& site, FileSettings& settings);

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
