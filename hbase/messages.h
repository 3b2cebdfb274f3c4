// Conversions between hbulk's types and HBase's protobufs.
#pragma once

#include "hbase/hbase.pb.h"
#include "hbase/region.h"
#include "hbase/rpc_client.h"
#include "store/table/table_message.h"

namespace hbulk {

// Fails with kUnavailable if the message names no server, as during a failover.
Result<Address> AddressOf(const rpc::ServerName& server, std::string_view role);

void Fill(const Region& region, rpc::RegionSpecifier& message);

}  // namespace hbulk
