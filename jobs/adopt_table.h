#pragma once

#include "hbase/cluster.h"
#include "hbulk/output.h"

namespace hbulk {

// Gives the output the table's families and regions, and makes their TTLs limits on timestamps.
Status AdoptTable(const Cluster& cluster, const TableDescriptor& table, OutputOptions& output,
                  CellPolicy& policy);

// The error for region options that are given with a table that exists.
Status TableDecidesRegions();

}  // namespace hbulk
