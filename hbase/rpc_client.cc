#include "hbase/rpc_client.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "base/buffer.h"
#include "base/delimited.h"
#include "base/errors.h"
#include "base/text.h"
#include "hbase/hbase.pb.h"
#include "io/net/remote_error.h"
#include "io/net/sasl.h"

namespace hbulk {
namespace {

constexpr size_t kMaxReplySize = 512 * kMiB;

Status Nonsense(const Address& server) {
  return NoReplyError("{} does not answer as HBase does; check the address and port",
                      server.ToString());
}

Result<uint32_t> ReceiveNumber(Channel& channel, Deadline deadline) {
  std::array<char, 4> bytes{};
  HB_TRY(channel.Receive(bytes, deadline));
  return LoadBig<uint32_t>(bytes.data());
}

Status ReceiveFrame(Channel& channel, const Address& server, Deadline deadline, Buffer& frame) {
  HB_ASSIGN(const size_t size, ReceiveNumber(channel, deadline));
  if (size > kMaxReplySize) return Nonsense(server);
  return channel.Receive({frame.Resize(size), size}, deadline);
}

// Each side sends u32 size | token. The server sends a u32 status first. If the status is not zero,
// an exception's class and message follow in place of the token.
Status Authenticate(Channel& channel, SaslClient& sasl, Deadline deadline) {
  constexpr auto kSwitchToSimple = static_cast<uint32_t>(-88);
  for (std::string challenge;;) {
    HB_ASSIGN(const std::string token, sasl.Step(challenge));
    Buffer message;
    message.AppendBig<uint32_t>(token.size());
    message.Append(token);
    HB_TRY(channel.Send(message.view(), deadline));
    if (sasl.done()) return {};
    HB_ASSIGN(const uint32_t failure, ReceiveNumber(channel, deadline));
    for (int part = failure == 0 ? 1 : 0; part < 2; ++part) {
      HB_ASSIGN(const uint32_t size, ReceiveNumber(channel, deadline));
      if (size == kSwitchToSimple) {
        return IoError(
            "the site files ask for Kerberos, but the server has none; check that --conf is this "
            "cluster's");
      }
      HB_ASSIGN(challenge, ReceiveToken(channel, size, deadline));
    }
    if (failure != 0) return sasl.Refused(challenge);
  }
}

}  // namespace

Result<std::unique_ptr<Channel>> RpcClient::TakeConnection(const Endpoint& endpoint) {
  {
    const std::lock_guard lock(mutex_);
    while (auto entry = idle_.extract(endpoint)) {
      if (!entry.mapped()->IsStale()) return std::move(entry.mapped());
    }
  }
  return Connect(endpoint);
}

Result<std::unique_ptr<Channel>> RpcClient::Connect(const Endpoint& endpoint) {
  const auto& [server, service, cell_blocks] = endpoint;
  if (const std::lock_guard lock(mutex_); config_.rpc_over_tls && tls_ == nullptr) {
    HB_ASSIGN(tls_, TlsClient::Create(config_.rpc_trust, config_.rpc_identity));
  }
  std::unique_ptr<SaslClient> sasl;
  if (config_.secure_master) {
    HB_ASSIGN(sasl, SaslClient::Create(*config_.kerberos,
                                       service == "ClientService" || service == "AdminService"
                                           ? *config_.secure_region_servers
                                           : *config_.secure_master,
                                       server));
  }
  HB_ASSIGN(std::unique_ptr<Channel> channel, ConnectTcp(server, config_.timeout));
  const Deadline deadline = After(config_.timeout);
  if (config_.rpc_over_tls) {
    HB_ASSIGN(channel, tls_->Connect(std::move(channel), server, deadline));
  }
  rpc::ConnectionHeader header;
  header.set_service(std::string(service));
  if (cell_blocks) header.set_cell_codec("org.apache.hadoop.hbase.codec.KeyValueCodecWithTags");
  Buffer greeting;
  if (sasl != nullptr) {
    HB_TRY(channel->Send({"HBas\x00\x51", 6}, deadline));
    HB_TRY(Authenticate(*channel, *sasl, deadline).Within(server.ToString()));
    channel = SaslClient::Protect(std::move(sasl), std::move(channel));
  } else {
    greeting.Append({"HBas\x00\x50", 6});
    header.mutable_user()->set_name(config_.user);
  }
  greeting.AppendBig<uint32_t>(header.ByteSizeLong());
  greeting.Append(header.SerializeAsString());
  HB_TRY(channel->Send(greeting.view(), deadline));
  return channel;
}

Status RpcClient::Call(const Address& server, Method method, const Message& request,
                       Message& response, std::string* cell_block) {
  constexpr size_t kMaxHangUps = 8;
  Status status = Exchange({server, method.service, cell_block != nullptr}, method, request,
                           response, cell_block);
  if (status.code() != Status::Code::kNoReply || has_answered_ || ++hang_ups_ < kMaxHangUps)
    return status;
  // A cluster that has failed to reply this often, and has never answered, is not worth retrying.
  return IoError(
      "{}{}{}", status.message(),
      config_.registry.empty() ? "" : "; before HBase 2.3, give --zookeeper in place of --master",
      config_.rpc_over_tls
          ? ""
          : "; if the cluster needs TLS, name its site files with --conf, or give --tls");
}

Status RpcClient::Exchange(const Endpoint& endpoint, const Method& method, const Message& request,
                           Message& response, std::string* cell_block) {
  static std::atomic<uint32_t> calls{0};
  const Address& server = std::get<Address>(endpoint);
  HB_ASSIGN(std::unique_ptr<Channel> channel, TakeConnection(endpoint));
  const std::chrono::milliseconds timeout = config_.timeout + method.extra_time;
  const Deadline deadline = After(timeout);

  rpc::RequestHeader header;
  header.set_call_id(calls++ % INT32_MAX);
  header.set_method(std::string(method.name));
  header.set_has_body(true);
  header.set_timeout_ms(std::min<int64_t>(timeout.count(), INT32_MAX));
  Buffer frame;
  frame.Extend(4);
  AppendDelimited(header, frame);
  AppendDelimited(request, frame);
  PutBig<uint32_t>(frame.data(), frame.size() - 4);
  HB_TRY(channel->Send(frame.view(), deadline));

  HB_TRY(ReceiveFrame(*channel, server, deadline, frame));
  ByteReader in(frame.view());
  rpc::ResponseHeader reply;
  if (!TakeDelimited(in, reply)) return Nonsense(server);
  has_answered_ = true;
  // An exception under another call's id concerns the whole connection, which is then dropped.
  const bool ours = reply.has_call_id() && reply.call_id() == header.call_id();
  if (!reply.has_exception() && !(ours && TakeDelimited(in, response))) return Nonsense(server);
  if (cell_block != nullptr) *cell_block = in.Bytes(reply.cell_block().size());
  if (!in.ok()) return Nonsense(server);
  if (ours) {
    const std::lock_guard lock(mutex_);
    idle_.emplace(endpoint, std::move(channel));
  }
  if (!reply.has_exception()) return {};
  return RemoteError(reply.exception().class_name(), reply.exception().stack_trace())
      .Within(server.ToString());
}

}  // namespace hbulk
