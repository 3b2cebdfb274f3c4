#pragma once

#include <memory>
#include <string>

#include "hbase/rpc_client.h"

namespace hbulk {

// Looks up the cluster's id, its active master and the server of hbase:meta. Each call is one
// attempt. Thread-safe.
class Registry {
 public:
  virtual ~Registry() = default;

  virtual Result<std::string> ClusterId() = 0;
  virtual Result<Address> ActiveMaster() = 0;
  virtual Result<Address> MetaServer() = 0;
};

// The arguments must outlive the registry.
std::unique_ptr<Registry> MakeZooKeeperRegistry(const ClusterConfig& config);
std::unique_ptr<Registry> MakeRpcRegistry(const ClusterConfig& config, RpcClient& rpc);

}  // namespace hbulk
