#pragma once

#include <functional>
#include <memory>

#include "io/net/cluster_config.h"

namespace hbulk {

namespace thrift {
class GatewayClient;
}

// One connection to a Thrift2 gateway, with Thrift's exceptions turned into Status. Not
// thread-safe.
class ThriftConnection {
 public:
  static Result<ThriftConnection> Open(const ClusterConfig& config, const Address& server);

  // After kNoReply the connection is useless.
  Status Run(const std::function<void(thrift::GatewayClient&)>& call,
             std::chrono::milliseconds timeout);

  bool IsStale() const;

 private:
  class Transport;

  ThriftConnection() = default;

  std::string server_;
  std::shared_ptr<Transport> transport_;
  std::shared_ptr<thrift::GatewayClient> client_;
};

}  // namespace hbulk
