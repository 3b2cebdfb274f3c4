#pragma once

#include "hbase/cluster.h"
#include "hbulk/output.h"

namespace hbulk {

// Gives `output` the table's regions and family settings, and makes `policy` refuse cells that are
// already past their family's TTL.
Status AdoptTable(const Cluster& cluster, const TableDescriptor& table, OutputOptions& output,
                  CellPolicy& policy);

// The error for region options that are given with a table that exists.
Status TableDecidesRegions();

}  // namespace hbulk
