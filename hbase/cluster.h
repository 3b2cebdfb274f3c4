#pragma once

#include <memory>
#include <mutex>

#include "hbase/hbase_client.h"
#include "hbase/thrift/thrift_catalog.h"
#include "io/file_systems.h"

namespace hbulk {

// A job's access to HBase, as well as to its file systems. It connects on first use. Thread-safe,
// and must outlive what it hands out.
class Cluster final : public FileSystems {
 public:
  using FileSystems::FileSystems;

  // The Thrift gateway if one was named, and otherwise HBase itself.
  Result<Catalog*> catalog() const;
  Result<HBaseClient*> hbase() const;
  Result<ThriftCatalog*> thrift() const;

 private:
  mutable std::mutex mutex_;
  mutable std::unique_ptr<HBaseClient> hbase_;
  mutable std::unique_ptr<ThriftCatalog> thrift_;
};

}  // namespace hbulk
