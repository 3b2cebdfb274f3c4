#pragma once

#include <memory>

#include "hbase/bulk_load_api.h"
#include "hbase/catalog.h"
#include "hbase/master_client.h"
#include "hbulk/region_load.h"
#include "io/file_system.h"

namespace hbulk {

// A cluster, reached by HBase's own RPC. Thread-safe.
class HBaseClient final : public Catalog, public BulkLoadApi {
 public:
  // `config` must have ZooKeeper or registry addresses, and outlive the client.
  static Result<std::unique_ptr<HBaseClient>> Connect(const ClusterConfig& config);

  const std::string& cluster_id() const override { return cluster_id_; }
  std::chrono::milliseconds timeout() const override { return config_.timeout; }
  MasterClient& master() { return master_; }

  Result<std::optional<TableDescriptor>> Describe(const TableName& table) override;
  Result<std::vector<Region>> Regions(const TableName& table) override;
  Status Create(const TableDescriptor& table, std::span<const std::string> splits) override;
  Status Drop(const TableName& table) override;
  Status Scan(const TableName& table, const TableScan& scan, const CellBatchSink& sink) override;
  Result<TableState> State(const TableName& table) override;
  Result<bool> BulkLoad(const Region& region, std::span<const FamilyFile> files,
                        const std::string& token, const std::optional<DelegationToken>& delegation,
                        bool replicate) override;
  Status CleanupBulkLoad(const TableName& table, const std::string& token) override;

  // In the order of the regions. A table that is missing or disabled has none.
  Result<std::vector<RegionLoad>> RegionLoads(const TableName& table);
  // As RegionLoads, but makes only one attempt.
  Result<std::vector<RegionLoad>> ReadRegionLoads(const TableName& table);

  // Whether the table exists and is enabled. Unlike State, this does not read all of its regions.
  Result<bool> IsEnabled(const TableName& table);

  // Makes a directory through which the servers pass files, and returns its URI as the token.
  Result<std::string> PrepareBulkLoad(const TableName& table);

 private:
  explicit HBaseClient(const ClusterConfig& config);

  Result<TableState> ReadState(const TableName& table, size_t max_regions);
  Result<std::vector<Region>> CachedRegions(const TableName& table, bool refresh);
  template <typename Request>
  Status CallFirstRegion(const TableName& table, std::string_view method, Request& request,
                         RpcClient::Message& reply);

  const ClusterConfig& config_;
  RpcClient rpc_;
  std::unique_ptr<Registry> registry_;
  MasterClient master_;
  std::string cluster_id_;
  std::mutex cache_mutex_;
  // The regions of each table, for scans. A scan refreshes them after a transient error.
  std::map<std::string, std::vector<Region>> cache_;
};

}  // namespace hbulk
