// What can be known to be wrong with a load before anything is changed.
#pragma once

#include "hbase/cluster.h"
#include "hbulk/load.h"
#include "loader/stager.h"

namespace hbulk {

// Checks the options and the table. Returns its descriptor, or nothing if it is yet to be created.
Result<std::optional<TableDescriptor>> CheckDestination(const Cluster& cluster,
                                                        const Destination& destination);

// Those of the families to be added that the table lacks, as a table of their own.
Result<TableDescriptor> FamiliesToAdd(const TableDescriptor& table, const Destination& destination,
                                      const FileSettings& files);

// Proves the right to bulk load, that hbulk can write to HBase's file system, and that the staging
// directory can be made. Returns null if the table does not exist and the cluster will not tell the
// user its file system without one.
Result<std::unique_ptr<Stager>> OpenStaging(const Cluster& cluster, const Destination& destination,
                                            bool table_exists, const std::string& local_parent,
                                            StagingSetup setup = {});

// Whether a file that a server has renamed into a region is certainly part of the table.
bool RenameCommitsFile(const TableDescriptor& table, const SiteConfig& site);

}  // namespace hbulk
