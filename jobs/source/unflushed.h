#pragma once

#include "hbase/cluster.h"
#include "store/read/store_finder.h"

namespace hbulk {

// A running HBase keeps a table's latest rows in memstores, so the table's directory lacks them. If
// `found` lies in the root directory of an HBase that may be running, this asks that HBase, and
// fails unless every region in `found` is flushed. A copy of a table's directory passes.
Status CheckFlushed(const Cluster& cluster, const FoundStores& found);

}  // namespace hbulk
