// Converts a table's name and descriptor to and from their protobufs.
#pragma once

#include "store/table/table.h"
#include "store/table/table.pb.h"

namespace hbulk {

void Fill(const TableName& name, rpc::TableName& message);
void Fill(const TableDescriptor& table, rpc::TableSchema& message);
TableDescriptor DescriptorOf(const rpc::TableSchema& schema);

// Parses a message as HBase stores it in ZooKeeper, hbase:meta and files: PBUF, then the protobuf.
bool ParseStored(std::string_view bytes, google::protobuf::MessageLite& message);

}  // namespace hbulk
