#pragma once

#include <memory>
#include <string>

#include "io/net/cluster_config.h"

namespace hbulk {

// Reads znodes, over TLS if the site files say so, and with Kerberos if the server demands it.
// ZooKeeper's own C library can do neither as Debian builds it. Not thread-safe.
class ZooKeeperClient {
 public:
  // `config` must have ZooKeeper's addresses, and outlive the client.
  explicit ZooKeeperClient(const ClusterConfig& config);
  ZooKeeperClient(const ZooKeeperClient&) = delete;
  ZooKeeperClient& operator=(const ZooKeeperClient&) = delete;
  ~ZooKeeperClient() { EndSession(); }

  // Tries each server of the quorum once at most. A missing znode is a transient error, since HBase
  // may be starting.
  Result<std::string> Read(const std::string& path);

 private:
  Status StartSession(const Address& server);
  Status Authenticate(const Address& server);
  void EndSession();
  Result<std::string> ReadFrom(const Address& server, const std::string& path);
  // Sends a request, and returns the bytes that its reply starts with.
  Result<std::string> Call(int32_t operation, std::string_view request);
  Result<std::string> Exchange(std::string_view message);

  const ClusterConfig& config_;
  std::unique_ptr<TlsClient> tls_;
  std::unique_ptr<Channel> session_;  // Null while there is none.
  size_t server_;                     // The server to try first, modulo their number.
  bool needs_kerberos_ = false;
};

}  // namespace hbulk
