#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "hbase/catalog.h"
#include "hbase/thrift/thrift_connection.h"

namespace hbulk {

// A cluster, reached through its Thrift2 gateways, which cannot bulk load. Thread-safe.
class ThriftCatalog final : public Catalog {
 public:
  // `config` must have Thrift addresses, and outlive the catalog.
  explicit ThriftCatalog(const ClusterConfig& config) : config_(config) {}

  Result<std::optional<TableDescriptor>> Describe(const TableName& table) override;
  Result<std::vector<Region>> Regions(const TableName& table) override;
  Status CheckCanCreate() const override;
  Status Create(const TableDescriptor& table, std::span<const std::string> splits) override;
  Status Drop(const TableName& table) override;
  Status Scan(const TableName& table, const TableScan& scan, const CellBatchSink& sink) override;

  // Writes sorted cells as Puts and Deletes with their own timestamps, so it is safe to repeat.
  // They must have no tags. If this fails, any of them may have been written.
  Status Write(const TableName& table, std::span<const Cell> cells);

 private:
  using Call = std::function<void(thrift::GatewayClient&)>;

  Result<ThriftConnection> TakeConnection();
  void KeepConnection(ThriftConnection connection);
  Status RunOnce(const Call& call);
  Status Run(const Call& call);

  const ClusterConfig& config_;
  std::mutex mutex_;
  std::vector<ThriftConnection> idle_;
  size_t next_server_ = 0;
  std::atomic<bool> has_answered_{false};
};

}  // namespace hbulk
