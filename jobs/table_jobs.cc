#include "base/errors.h"
#include "hbase/cluster.h"
#include "hbulk/cell.h"
#include "hbulk/load.h"
#include "hbulk/tables.h"
#include "store/table/table_mapping.h"
#include "store/table/table_settings.h"
#include "store/write/splits.h"

namespace hbulk {

Status CreateTable(const CreateTableOptions& options) {
  HB_ASSIGN(const TableName name, TableName::Parse(options.table));
  HB_ASSIGN(const std::vector<std::string> splits, NormaliseSplits(options.splits));
  std::map<std::string, FileOptions> families;
  for (const std::string& family : options.families) {
    HB_TRY(CheckFamily(family));
    HB_ASSIGN(families[family], options.files.For(family));
  }
  if (families.empty()) return InputError("there are no families to make a table of");
  const Cluster cluster(options.cluster);
  HB_ASSIGN(Catalog* const catalog, cluster.catalog());
  TableDescriptor table = NewDescriptor(name, families, options.new_table);
  for (auto& [family, attributes] : table.families) {
    if (!options.new_table.versions) attributes.values[kAssumedVersionsMark] = "true";
  }
  if (!options.mapping.empty()) table.attributes.values[TableMapping::kAttribute] = options.mapping;
  const Status created = catalog->Create(table, splits);
  if (created.code() != Status::Code::kExists)
    return created.Within("cannot create " + options.table);
  return {Status::Code::kExists,
          StrFormat("the table {} exists already; name a new one", options.table)};
}

Result<std::vector<std::string>> TableSplits(const std::string& table,
                                             const ClusterOptions& cluster_options) {
  HB_ASSIGN(const TableName name, TableName::Parse(table));
  const Cluster cluster(cluster_options);
  HB_ASSIGN(Catalog* const catalog, cluster.catalog());
  HB_ASSIGN(const std::vector<Region> regions, catalog->Regions(name));
  return SplitsOf(regions);
}

}  // namespace hbulk
