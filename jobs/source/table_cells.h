// All the cells of a table, from its files or through its servers.
#pragma once

#include <functional>

#include "hbase/cluster.h"
#include "store/rewrite.h"

namespace hbulk {

// Takes a cell, which is valid only during the call.
using CellSink = std::function<Status(const Cell& cell)>;

// Passes on every version and delete marker that the servers have. Unlike a snapshot, a scan sees
// each row as it is at the time when it is reached.
Status ScanAllCells(const Cluster& cluster, const TableDescriptor& table, const CellSink& sink);

// Opens the files under `path` for one merge, along with the MOB files that they refer to.
Result<ReducedFiles> OpenForMerge(const Cluster& cluster, const std::string& path,
                                  const MemoryPlan& memory);

}  // namespace hbulk
