#include <mutex>

#include "base/byte_reader.h"
#include "base/errors.h"
#include "hbase/messages.h"
#include "hbase/registry.h"
#include "hbase/zookeeper_client.h"

namespace hbulk {
namespace {

// Reads the znodes in which HBase publishes its cluster id and its servers.
class ZooKeeperRegistry final : public Registry {
 public:
  explicit ZooKeeperRegistry(const ClusterConfig& config) : config_(config), client_(config) {}

  Result<std::string> ClusterId() override {
    rpc::ClusterId node;
    HB_TRY(Read("hbaseid", node));
    return node.id();
  }

  Result<Address> ActiveMaster() override { return ReadServer("master", "active master"); }
  Result<Address> MetaServer() override {
    return ReadServer("meta-region-server", "server for hbase:meta");
  }

 private:
  Result<Address> ReadServer(std::string_view name, std::string_view role) {
    rpc::Server node;
    HB_TRY(Read(name, node));
    return AddressOf(node.server(), role);
  }

  // A znode holds the stored message, which may follow a prefix: 0xFF | u32 size | that many bytes.
  Status Read(std::string_view name, RpcClient::Message& message) {
    const std::lock_guard lock(mutex_);
    const std::string path =
        StrFormat("{}/{}", config_.znode_parent == "/" ? "" : config_.znode_parent, name);
    HB_ASSIGN(const std::string bytes, client_.Read(path));
    ByteReader in(bytes);
    if (in.rest().starts_with('\xFF')) {
      in.Bytes(1);
      in.Bytes(in.Big<uint32_t>());
    }
    if (ParseStored(in.rest(), message)) return {};
    return UnavailableError("{} in ZooKeeper is not as HBase writes it", path);
  }

  const ClusterConfig& config_;
  std::mutex mutex_;
  ZooKeeperClient client_;
};

}  // namespace

std::unique_ptr<Registry> MakeZooKeeperRegistry(const ClusterConfig& config) {
  return std::make_unique<ZooKeeperRegistry>(config);
}

}  // namespace hbulk
