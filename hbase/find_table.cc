#include "hbase/find_table.h"

#include "base/errors.h"

namespace hbulk {

Result<std::optional<TableDescriptor>> FindTable(const Cluster& cluster, const std::string& table,
                                                 bool may_create) {
  HB_ASSIGN(const TableName name, TableName::Parse(table));
  HB_ASSIGN(Catalog* const catalog, cluster.catalog());
  HB_ASSIGN(std::optional<TableDescriptor> descriptor, catalog->Describe(name));
  if (!descriptor) HB_TRY(may_create ? catalog->CheckCanCreate() : NoSuchTable(name));
  return descriptor;
}

Result<TableDescriptor> DescribeExisting(const Cluster& cluster, const std::string& table) {
  Result<std::optional<TableDescriptor>> found = FindTable(cluster, table, /*may_create=*/false);
  if (!found.ok()) return found.status();
  return **std::move(found);
}

}  // namespace hbulk
