#pragma once

#include <span>

#include "hbase/thrift/thrift_catalog.h"
#include "store/read/store_file.h"

namespace hbulk {

// Sends the files' cells to the table as Puts and Deletes, on several connections. Safe to repeat.
// Once anything has been sent, it fails with kPartial.
Status PutFiles(std::span<const StoreFile> files, ThriftCatalog& gateway, const TableName& table,
                std::vector<double>* batch_seconds = nullptr);

}  // namespace hbulk
