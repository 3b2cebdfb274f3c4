// Between hbulk's types and HBase's protobufs.
#pragma once

#include "hbase.pb.h"
#include "hbulk/cluster/rpc_client.h"
#include "hbulk/cluster/table.h"

namespace hbulk {

// Fails with kUnavailable if the message names no server, as while there is none.
Result<Address> AddressOf(const rpc::ServerName& server, std::string_view role);

void Fill(const TableName& name, rpc::TableName& message);
void Fill(const Region& region, rpc::RegionSpecifier& message);
void Fill(const TableDescriptor& table, rpc::TableSchema& message);
TableDescriptor DescriptorOf(const rpc::TableSchema& schema);

// What HBase stores in ZooKeeper, hbase:meta and files: PBUF, then the message.
bool ParseStored(std::string_view bytes, RpcClient::Message& message);

}  // namespace hbulk
