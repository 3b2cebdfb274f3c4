#define THREADED  // Selects the declarations of the multi-threaded library.
#include <zookeeper/zookeeper.h>

#include <mutex>

#include "base/byte_reader.h"
#include "base/errors.h"
#include "base/text.h"
#include "hbase/messages.h"
#include "hbase/registry.h"

namespace hbulk {
namespace {

// Reads the znodes in which HBase publishes its cluster id and its servers.
class ZooKeeperRegistry final : public Registry {
 public:
  explicit ZooKeeperRegistry(const ClusterConfig& config) : config_(config) {
    for (const Address& server : config.zookeeper)
      quorum_ += (quorum_.empty() ? "" : ",") + server.ToString();
  }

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

  Status Connect() {
    zoo_set_debug_level(static_cast<ZooLogLevel>(0));  // Our errors say what its log would.
    const std::chrono::milliseconds patience = std::min(config_.timeout, kConnectTimeout);
    // The library gives each server of the quorum a share of the session's time.
    session_.reset(zookeeper_init(quorum_.c_str(), nullptr, static_cast<int>(patience.count()),
                                  nullptr, nullptr, 0));
    for (const Deadline deadline = After(patience);
         session_ != nullptr && TimeLeft(deadline).count() > 0;) {
      if (zoo_state(session_.get()) == ZOO_CONNECTED_STATE) return {};
      HB_TRY(CheckInterrupt());
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return UnavailableError("cannot connect to ZooKeeper at {}", quorum_);
  }

  // A znode holds the stored message, which may follow a prefix: 0xFF | u32 size | that many bytes.
  Status Read(std::string_view name, RpcClient::Message& message) {
    const std::lock_guard lock(mutex_);
    if (session_ == nullptr || zoo_state(session_.get()) != ZOO_CONNECTED_STATE) HB_TRY(Connect());
    const std::string path =
        StrFormat("{}/{}", config_.znode_parent == "/" ? "" : config_.znode_parent, name);
    std::string bytes(64 * kKiB, '\0');
    int size = static_cast<int>(bytes.size());
    if (const int code = zoo_get(session_.get(), path.c_str(), 0, bytes.data(), &size, nullptr);
        code != ZOK) {
      return UnavailableError(
          "cannot read {} from ZooKeeper at {}: {}; is HBase running, and under "
          "that parent znode?",
          path, quorum_, zerror(code));
    }
    ByteReader in(std::string_view(bytes).substr(0, std::max(size, 0)));
    if (in.rest().starts_with('\xFF')) {
      in.Bytes(1);
      in.Bytes(in.Big<uint32_t>());
    }
    if (ParseStored(in.rest(), message)) return {};
    return UnavailableError("{} in ZooKeeper at {} is not as HBase writes it", path, quorum_);
  }

  const ClusterConfig& config_;
  std::string quorum_;
  std::mutex mutex_;
  std::unique_ptr<zhandle_t, decltype(&zookeeper_close)> session_{nullptr, zookeeper_close};
};

}  // namespace

std::unique_ptr<Registry> MakeZooKeeperRegistry(const ClusterConfig& config) {
  return std::make_unique<ZooKeeperRegistry>(config);
}

}  // namespace hbulk
