// HBase's RPC. Fixed integers are big-endian, and each protobuf in a call has its size before it as
// a varint.
//
//   connection:  [TLS] | HBas | 0 | 0x50, or 0x51 and SASL | u32 size | ConnectionHeader
//   request:     u32 size | RequestHeader | body
//   reply:       u32 size | ResponseHeader | body, unless the header holds an exception
//                | cell block
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "io/net/channel.h"
#include "io/net/cluster_config.h"

namespace google::protobuf {
class MessageLite;
}

namespace hbulk {

// Makes calls, each on a connection of its own, and keeps connections for reuse. Thread-safe.
class RpcClient {
 public:
  using Message = google::protobuf::MessageLite;

  struct Method {
    std::string_view service;
    std::string_view name;
    std::chrono::milliseconds extra_time{};  // Beyond the limit for any call.
  };

  // `config` must outlive the client.
  explicit RpcClient(const ClusterConfig& config) : config_(config) {}

  // One attempt. It fails with kUnavailable if the call did not run but may later, with kNoReply if
  // it may have run or still be running, and otherwise as RemoteError does.
  //
  // With `cell_block`, the reply's cells go there and not into `response`. They are encoded by
  // HBase's KeyValueCodecWithTags, since cells in a protobuf reply have no tags.
  Status Call(const Address& server, Method method, const Message& request, Message& response,
              std::string* cell_block = nullptr);

 private:
  // A server, a service, and whether cells come in blocks.
  using Endpoint = std::tuple<Address, std::string_view, bool>;

  Result<std::unique_ptr<Channel>> TakeConnection(const Endpoint& endpoint);
  Result<std::unique_ptr<Channel>> Connect(const Endpoint& endpoint);
  Status Exchange(const Endpoint& endpoint, const Method& method, const Message& request,
                  Message& response, std::string* cell_block);

  const ClusterConfig& config_;
  std::atomic<bool> has_answered_{false};
  std::atomic<size_t> hang_ups_{0};
  std::mutex mutex_;
  std::unique_ptr<TlsClient> tls_;
  std::multimap<Endpoint, std::unique_ptr<Channel>> idle_;
};

}  // namespace hbulk
