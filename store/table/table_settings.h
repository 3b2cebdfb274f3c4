// Converts between a table's descriptor and hbulk's own settings.
#pragma once

#include <map>

#include "hbulk/retention_rules.h"
#include "hbulk/store_options.h"
#include "hbulk/table_options.h"
#include "io/file_system.h"
#include "io/net/site_config.h"
#include "store/table/table.h"

namespace hbulk {

// Makes each family's file settings in `table` its defaults in `settings`, which then refuses any
// other family. `site` tells which zstd codec the cluster uses.
void AdoptFamilies(const TableDescriptor& table, const SiteConfig& site, FileSettings& settings);

// What the family keeps in a major compaction.
RetentionRules RulesOf(const Attributes& family);
// A family that the table lacks keeps everything.
RetentionRules RulesOf(const TableDescriptor& table, std::string_view family);

// How HBase stores the files that it writes for one of the table's families.
Placement PlacementOf(const TableDescriptor& table, const Attributes& family,
                      const SiteConfig& site);

// Whether the family keeps its large values in MOB files.
bool StoresMobs(const Attributes& family);

// Fails if the table keeps or deletes this family's cells by rules that hbulk lacks.
Status CheckRulesAreKnown(const TableDescriptor& table, std::string_view family);
Status CheckRulesAreKnown(const TableDescriptor& table);  // For all of its families.

// Sets the family's attributes for the choices that are made.
void ApplyChoices(const FileChoices& choices, Attributes& family);

TableDescriptor NewDescriptor(const TableName& name,
                              const std::map<std::string, FileOptions>& families,
                              const NewTableOptions& options);

// Sets a new family's VERSIONS, MIN_VERSIONS, TTL and KEEP_DELETED_CELLS from `rules`. A number of
// versions or a TTL in `options` takes precedence.
void ApplyRules(const RetentionRules& rules, const NewTableOptions& options, Attributes& family);

// This attribute marks a family whose VERSIONS is 1 only because hbulk created it before it had
// seen the data.
inline constexpr const char* kAssumedVersionsMark = "HBULK_ASSUMED_VERSIONS";

}  // namespace hbulk
