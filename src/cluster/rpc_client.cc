#include "hbulk/cluster/rpc_client.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "hbase.pb.h"
#include "hbulk/base/buffer.h"
#include "hbulk/base/byte_reader.h"
#include "hbulk/base/errors.h"
#include "hbulk/base/text.h"

namespace hbulk {
namespace {

constexpr size_t kMaxReplySize = 512 * kMiB;

constexpr auto kPassingTroubles = std::to_array<std::string_view>({
    "CallDropped",
    "CallQueueTooBig",
    "LeaseException",
    "MasterNotRunning",
    "MasterStopped",
    "NotServingRegion",
    "PleaseHold",
    "RegionMoved",
    "RegionOpening",
    "RegionServerAborted",
    "RegionServerStopped",
    "RegionTooBusy",
    "Retriable",
    "RpcThrottling",
    "SafeMode",
    "ScannerReset",
    "ServerNotRunningYet",
    "ServerTooBusy",
    "Standby",
    "UnknownScanner",
});

void AppendDelimited(const RpcClient::Message& message, Buffer& out) {
  const std::string bytes = message.SerializeAsString();
  out.AppendVarint(bytes.size());
  out.Append(bytes);
}

bool TakeDelimited(ByteReader& in, RpcClient::Message& message) {
  const std::string_view bytes = in.Bytes(in.Varint());
  return in.ok() && message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

Status Nonsense(const Address& server) {
  return NoReplyError("{} does not answer as HBase does; check the address and port",
                      server.ToString());
}

Status ReceiveFrame(Channel& channel, const Address& server, Deadline deadline, Buffer& frame) {
  HB_TRY(channel.Receive({frame.Resize(4), 4}, deadline));
  const size_t size = LoadBig<uint32_t>(frame.data());
  if (size > kMaxReplySize) return Nonsense(server);
  return channel.Receive({frame.Resize(size), size}, deadline);
}

}  // namespace

Status RemoteError(std::string_view class_name, std::string_view text) {
  const std::string_view name = class_name.substr(class_name.rfind('.') + 1);
  text = text.substr(0, std::min<size_t>(text.find("\n\tat "), 600));
  if (text.starts_with(class_name))
    text.remove_prefix(std::min(text.size(), class_name.size() + 1));
  Status::Code code = Status::Code::kIo;
  if (std::ranges::any_of(kPassingTroubles,
                          [&](std::string_view start) { return name.starts_with(start); })) {
    code = Status::Code::kUnavailable;
  } else if (name.ends_with("NotFoundException") || name.ends_with("DoesNotExistException")) {
    code = Status::Code::kNotFound;
  } else if (name.ends_with("ExistsException") || name.ends_with("ExistException")) {
    code = Status::Code::kExists;
  }
  return {code, fmt::format("{} ({})", Trim(text), name)};
}

Result<std::unique_ptr<Channel>> RpcClient::TakeConnection(const Endpoint& endpoint) {
  {
    const std::lock_guard lock(mutex_);
    while (auto entry = idle_.extract(endpoint)) {
      if (!entry.mapped()->IsStale()) return std::move(entry.mapped());
    }
  }
  if (ToLower(config_.site.Get("hbase.security.authentication")) == "kerberos" ||
      config_.site.GetFlag("hbase.client.netty.tls.enabled")) {
    return UnsupportedError("this HBase needs Kerberos or TLS, which hbulk lacks");
  }
  HB_ASSIGN(std::unique_ptr<Channel> channel, ConnectTcp(endpoint.first, config_.timeout));
  rpc::ConnectionHeader header;
  header.mutable_user()->set_name(config_.user);
  header.set_service(std::string(endpoint.second));
  Buffer greeting;
  greeting.Append({"HBas\x00\x50", 6});
  greeting.AppendBig<uint32_t>(header.ByteSizeLong());
  greeting.Append(header.SerializeAsString());
  HB_TRY(channel->Send(greeting.view(), After(config_.timeout)));
  return channel;
}

Status RpcClient::Call(const Address& server, Method method, const Message& request,
                       Message& response) {
  static std::atomic<uint32_t> calls{0};
  const Endpoint endpoint(server, method.service);
  HB_ASSIGN(std::unique_ptr<Channel> channel, TakeConnection(endpoint));
  const Deadline deadline = After(config_.timeout);

  rpc::RequestHeader header;
  header.set_call_id(calls++ % INT32_MAX);
  header.set_method(std::string(method.name));
  header.set_has_body(true);
  header.set_timeout_ms(std::min<int64_t>(config_.timeout.count(), INT32_MAX));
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
  // An exception under another call's id concerns the whole connection, which is then dropped.
  const bool ours = reply.has_call_id() && reply.call_id() == header.call_id();
  if (!reply.has_exception() && !(ours && TakeDelimited(in, response))) return Nonsense(server);
  if (ours) {
    const std::lock_guard lock(mutex_);
    idle_.emplace(endpoint, std::move(channel));
  }
  if (!reply.has_exception()) return {};
  return RemoteError(reply.exception().class_name(), reply.exception().stack_trace())
      .Within(server.ToString());
}

}  // namespace hbulk
