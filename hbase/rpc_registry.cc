#include <atomic>

#include "base/errors.h"
#include "hbase/messages.h"
#include "hbase/registry.h"

namespace hbulk {
namespace {

// Asks HBase's ClientMetaService, and so needs no ZooKeeper.
class RpcRegistry final : public Registry {
 public:
  RpcRegistry(const ClusterConfig& config, RpcClient& rpc) : servers_(config.registry), rpc_(rpc) {}

  Result<std::string> ClusterId() override {
    rpc::ClusterId reply;
    HB_TRY(Ask("GetClusterId", reply));
    if (reply.id().empty()) return UnavailableError("the cluster is still starting");
    return reply.id();
  }

  Result<Address> ActiveMaster() override {
    rpc::Server reply;
    HB_TRY(Ask("GetActiveMaster", reply));
    return AddressOf(reply.server(), "active master");
  }

  Result<Address> MetaServer() override {
    rpc::MetaLocations reply;
    HB_TRY(Ask("GetMetaRegionLocations", reply));
    rpc::ServerName primary;
    for (const rpc::MetaLocations::Location& location : reply.locations()) {
      if (location.region().replica_id() == 0) primary = location.server();
    }
    return AddressOf(primary, "server for hbase:meta");
  }

 private:
  // Starts with the server that answered last.
  Status Ask(std::string_view method, RpcClient::Message& reply) {
    Status status;
    for (size_t tried = 0; tried < servers_.size(); ++tried, ++favourite_) {
      status = rpc_.Call(servers_[favourite_ % servers_.size()], {"ClientMetaService", method},
                         rpc::Empty(), reply);
      if (!IsTransient(status)) break;
    }
    return status;
  }

  const std::vector<Address>& servers_;
  RpcClient& rpc_;
  std::atomic<size_t> favourite_{0};
};

}  // namespace

std::unique_ptr<Registry> MakeRpcRegistry(const ClusterConfig& config, RpcClient& rpc) {
  return std::make_unique<RpcRegistry>(config, rpc);
}

}  // namespace hbulk
