#pragma once

#include <optional>
#include <string>

#include "hbase/cluster.h"

namespace hbulk {

// A missing table is an error, unless `may_create`, and the cluster can.
Result<std::optional<TableDescriptor>> FindTable(const Cluster& cluster, const std::string& table,
                                                 bool may_create);
Result<TableDescriptor> DescribeExisting(const Cluster& cluster, const std::string& table);

}  // namespace hbulk
