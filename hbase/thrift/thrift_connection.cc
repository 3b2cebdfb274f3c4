#include "hbase/thrift/thrift_connection.h"

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include "Gateway.h"
#include "base/buffer.h"
#include "base/errors.h"
#include "io/net/channel.h"
#include "io/net/remote_error.h"
#include "io/net/sasl.h"

namespace hbulk {
namespace {

namespace protocol = apache::thrift::protocol;
namespace transport = apache::thrift::transport;

constexpr int32_t kMaxStringSize = 256 * kMiB;
constexpr int32_t kMaxListSize = 1 << 20;

template <typename Protocol, typename Stream>
std::shared_ptr<protocol::TProtocol> Speak(std::shared_ptr<Stream> stream) {
  if constexpr (std::is_same_v<Protocol, protocol::TCompactProtocol>) {
    return std::make_shared<protocol::TCompactProtocolT<Stream>>(std::move(stream), kMaxStringSize,
                                                                 kMaxListSize);
  } else {
    return std::make_shared<protocol::TBinaryProtocolT<Stream>>(std::move(stream), kMaxStringSize,
                                                                kMaxListSize, true, true);
  }
}

// Each message is u8 state | u32 size | token.
Status AuthenticateToGateway(Channel& channel, SaslClient& sasl, Deadline deadline) {
  enum State : uint8_t { kStart = 1, kGoOn = 2, kComplete = 5 };
  Buffer message;
  const auto add = [&](State state, std::string_view token) {
    message.AppendBig<uint8_t>(+state);
    message.AppendBig<uint32_t>(token.size());
    message.Append(token);
  };
  add(kStart, SaslClient::kMechanism);
  for (std::string challenge; !sasl.done(); message.Clear()) {
    HB_ASSIGN(const std::string token, sasl.Step(challenge));
    add(sasl.done() ? kComplete : kGoOn, token);
    HB_TRY(channel.Send(message.view(), deadline));
    HB_TRY(channel.Receive({message.Resize(5), 5}, deadline));
    HB_ASSIGN(challenge, ReceiveToken(channel, LoadBig<uint32_t>(&message[1]), deadline));
    if (message[0] != (sasl.done() ? kComplete : kGoOn)) return sasl.Refused(challenge);
  }
  return {};
}

}  // namespace

// A Thrift transport over a Channel, with one deadline for the whole of each call.
class ThriftConnection::Transport final : public transport::TVirtualTransport<Transport> {
 public:
  explicit Transport(std::unique_ptr<Channel> channel) : channel_(std::move(channel)) {}

  bool isOpen() const override { return true; }
  bool IsStale() const { return channel_->IsStale(); }
  void StartCall(std::chrono::milliseconds timeout) { deadline_ = After(timeout); }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): Thrift dispatches by name.
  uint32_t read(uint8_t* to, uint32_t size) {
    const Result<size_t> count =
        channel_->ReceiveSome({reinterpret_cast<char*>(to), size}, deadline_);
    Check(count.status());
    return static_cast<uint32_t>(*count);
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  void write(const uint8_t* bytes, uint32_t size) {
    Check(channel_->Send({reinterpret_cast<const char*>(bytes), size}, deadline_));
  }

 private:
  static void Check(const Status& status) {
    if (!status.ok()) throw transport::TTransportException(std::string(status.message()));
  }

  std::unique_ptr<Channel> channel_;
  Deadline deadline_;
};

Result<ThriftConnection> ThriftConnection::Open(const ClusterConfig& config,
                                                const Address& server) {
  HB_ASSIGN(std::unique_ptr<Channel> channel, ConnectTcp(server, config.timeout));
  bool framed = config.thrift_framed;
  if (config.secure_thrift) {
    HB_ASSIGN(std::unique_ptr<SaslClient> sasl,
              SaslClient::Create(*config.kerberos, *config.secure_thrift, server));
    HB_TRY(AuthenticateToGateway(*channel, *sasl, After(config.timeout)).Within(server.ToString()));
    framed = !sasl->wraps();  // Wrapping makes frames of its own.
    channel = SaslClient::Protect(std::move(sasl), std::move(channel));
  }
  ThriftConnection connection;
  connection.server_ = server.ToString();
  connection.transport_ = std::make_shared<Transport>(std::move(channel));
  std::shared_ptr<transport::TBufferBase> stream;
  if (framed) {
    stream = std::make_shared<transport::TFramedTransport>(connection.transport_);
  } else {
    stream = std::make_shared<transport::TBufferedTransport>(connection.transport_, 64 * kKiB);
  }
  connection.client_ = std::make_shared<thrift::GatewayClient>(
      config.thrift_compact ? Speak<protocol::TCompactProtocol>(stream)
                            : Speak<protocol::TBinaryProtocol>(stream));
  return connection;
}

bool ThriftConnection::IsStale() const { return transport_->IsStale(); }

Status ThriftConnection::Run(const std::function<void(thrift::GatewayClient&)>& call,
                             std::chrono::milliseconds timeout) try {
  transport_->StartCall(timeout);
  call(*client_);
  return {};
} catch (const thrift::ServerError& error) {
  // The gateway has done the retrying already. Its message may start with the exception's class.
  const std::string_view text = error.message;
  const size_t end = text.find("Exception:");
  const bool named = end != std::string_view::npos && text.find(' ') > end;
  return RemoteError(named ? text.substr(0, end + 9) : "TIOError", text).Within(server_);
} catch (const thrift::BadArgument& error) {
  return IoError("{}: {}", server_, error.message);
} catch (const apache::thrift::TApplicationException& error) {
  return IoError("{}: {}; is it a Thrift2 gateway, of HBase 2.2 or later?", server_, error.what());
} catch (const apache::thrift::TException& error) {
  return NoReplyError(
      "{}; check that {} is a Thrift2 gateway, and that --thrift-compact and "
      "--thrift-framed match it; one with Kerberos needs --conf too",
      error.what(), server_);
}

}  // namespace hbulk
