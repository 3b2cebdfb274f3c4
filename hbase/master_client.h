#pragma once

#include <optional>
#include <span>

#include "hbase/registry.h"
#include "store/table/table.h"

namespace hbulk {

// The calls that only the active master answers. Each follows a change of master, and returns once
// its work is done. Thread-safe.
class MasterClient {
 public:
  // The arguments must outlive the client.
  MasterClient(const ClusterConfig& config, Registry& registry, RpcClient& rpc)
      : config_(config), registry_(registry), rpc_(rpc) {}

  Result<std::optional<TableDescriptor>> Describe(const TableName& table);
  Status CreateNamespaceIfMissing(const std::string& name);
  Status CreateTable(const TableDescriptor& table, std::span<const std::string> splits);
  Status AddFamilies(const TableDescriptor& table);  // Adds all its families to the existing table.
  Status DisableTable(const TableName& table);
  Status DeleteTable(const TableName& table);  // Requires that it is disabled.

  Status TakeSnapshot(const std::string& snapshot, const TableName& table);
  Status CloneSnapshot(const std::string& snapshot, const TableName& new_table);
  Status DeleteSnapshotIfPresent(const std::string& snapshot);

 private:
  Status Call(std::string_view method, const RpcClient::Message& request,
              RpcClient::Message& reply);

  template <typename Request>
  Status RunProcedure(std::string_view method, Request& request);
  Status ChangeTable(std::string_view method, const TableName& table);

  const ClusterConfig& config_;
  Registry& registry_;
  RpcClient& rpc_;
};

}  // namespace hbulk
