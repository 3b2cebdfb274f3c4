// Between a table's name and descriptor and their protobufs.
#pragma once

#include "store/table/table.h"
#include "store/table/table.pb.h"

namespace hbulk {

void Fill(const TableName& name, rpc::TableName& message);
void Fill(const TableDescriptor& table, rpc::TableSchema& message);
TableDescriptor DescriptorOf(const rpc::TableSchema& schema);

// What HBase stores in ZooKeeper, hbase:meta and files: PBUF, then the message.
bool ParseStored(std::string_view bytes, google::protobuf::MessageLite& message);

}  // namespace hbulk
