#pragma once

#include "hbase/catalog.h"
#include "hbase/rpc_client.h"

namespace hbulk {

// One attempt at the part of a scan that lies in `region`. Returns false if the sink asked to stop.
Result<bool> ScanRegion(RpcClient& rpc, const Region& region, const TableScan& scan,
                        const CellBatchSink& sink);

// Fails with kUnavailable while the region has no server.
Result<Address> ServerOf(const Region& region);

}  // namespace hbulk
