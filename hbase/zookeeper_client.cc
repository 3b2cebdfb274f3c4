// Integers are big-endian. Every message, and every string in one, follows its size as an i32.
#include "hbase/zookeeper_client.h"

#include <array>

#include "base/buffer.h"
#include "base/byte_reader.h"
#include "base/errors.h"
#include "base/random_name.h"
#include "io/net/sasl.h"

namespace hbulk {
namespace {

constexpr int32_t kGetData = 4;
constexpr int32_t kSasl = 102;
constexpr int32_t kCloseSession = -11;

constexpr int32_t kNoNode = -101;
constexpr int32_t kNoAuth = -102;
constexpr int32_t kAuthFailed = -115;
constexpr int32_t kSessionRequiresSasl = -124;

// A server ends a session that is silent for this long, and the next read starts another.
constexpr int32_t kSessionMillis = 30'000;
// A znode holds 1 MiB at most.
constexpr size_t kMaxMessageSize = 2 * kMiB;

std::string Sized(std::string_view bytes) {
  Buffer sized;
  sized.AppendBig<int32_t>(bytes.size());
  sized.Append(bytes);
  return std::string(sized.view());
}

// A request starts with its number and its operation. Only one is open at a time.
std::string RequestOf(int32_t operation, std::string_view body) {
  Buffer request;
  request.AppendBig<int32_t>(1);
  request.AppendBig<int32_t>(operation);
  request.Append(body);
  return std::string(request.view());
}

Status NotZooKeeper() { return NoReplyError("the server does not answer as ZooKeeper does"); }

}  // namespace

ZooKeeperClient::ZooKeeperClient(const ClusterConfig& config)
    : config_(config), server_(RandomNumber() % config.zookeeper.size()) {}

Result<std::string> ZooKeeperClient::Read(const std::string& path) {
  for (size_t tried = 1;; ++tried) {
    const Address& server = config_.zookeeper[server_ % config_.zookeeper.size()];
    Result<std::string> bytes = ReadFrom(server, path);
    if (bytes.status().code() == Status::Code::kDenied && !std::exchange(needs_kerberos_, true)) {
      EndSession();
      bytes = ReadFrom(server, path);
    }
    if (bytes.ok()) return bytes;
    EndSession();
    ++server_;
    if (!IsTransient(bytes.status()) || tried == config_.zookeeper.size()) {
      return bytes.status().Within(
          StrFormat("cannot read {} from ZooKeeper at {}", path, server.ToString()));
    }
  }
}

Result<std::string> ZooKeeperClient::ReadFrom(const Address& server, const std::string& path) {
  if (session_ == nullptr || session_->IsStale()) HB_TRY(StartSession(server));
  return Call(kGetData, Sized(path) + '\0');  // The last byte asks for no watch.
}

Status ZooKeeperClient::StartSession(const Address& server) {
  if (config_.zookeeper_over_tls && tls_ == nullptr) {
    HB_ASSIGN(tls_, TlsClient::Create(config_.zookeeper_trust, config_.zookeeper_identity));
  }
  HB_ASSIGN(session_, ConnectTcp(server, config_.timeout));
  if (tls_ != nullptr) {
    const Deadline deadline = After(std::min(config_.timeout, kConnectTimeout));
    HB_ASSIGN(session_, tls_->Connect(std::move(session_), server, deadline));
  }
  Buffer greeting;
  greeting.AppendBig<int32_t>(0);  // The protocol's version.
  greeting.AppendBig<int64_t>(0);  // The last change seen.
  greeting.AppendBig<int32_t>(kSessionMillis);
  greeting.AppendBig<int64_t>(0);                 // The session to resume,
  greeting.Append(Sized(std::string(16, '\0')));  // and its password.
  greeting.Push('\0');  // A server that is cut off from its quorum will not do.
  if (const Status greeted = Exchange(greeting.view()).status(); !greeted.ok()) {
    return NoReplyError("{}{}", greeted.message(),
                        tls_ != nullptr ? ""
                                        : "; if it needs TLS, give --property "
                                          "hbase.zookeeper.property.client.secure=true");
  }
  return needs_kerberos_ ? Authenticate(server) : Status();
}

Status ZooKeeperClient::Authenticate(const Address& server) {
  HB_ASSIGN(const std::unique_ptr<SaslClient> sasl,
            SaslClient::Create(*config_.kerberos, config_.secure_zookeeper, server));
  for (std::string challenge; !sasl->done();) {
    HB_ASSIGN(const std::string token, sasl->Step(challenge));
    Result<std::string> reply = Call(kSasl, Sized(token));
    if (reply.status().code() == Status::Code::kDenied)
      return sasl->Refused("ZooKeeper does not take the ticket");
    HB_ASSIGN(challenge, std::move(reply));
  }
  return {};
}

void ZooKeeperClient::EndSession() {
  // If this is not heard, the session expires by itself.
  if (session_ != nullptr)
    (void)session_->Send(Sized(RequestOf(kCloseSession, "")), After(std::chrono::seconds(1)));
  session_.reset();
}

Result<std::string> ZooKeeperClient::Call(int32_t operation, std::string_view request) {
  HB_ASSIGN(const std::string reply, Exchange(RequestOf(operation, request)));
  ByteReader in(reply);
  in.Bytes(sizeof(int32_t) + sizeof(int64_t));  // The request's number, and the last change.
  const auto error = in.Big<int32_t>();
  if (error == kNoNode)
    return UnavailableError("there is no such znode; is HBase running, and under that parent?");
  if (error == kNoAuth || error == kAuthFailed || error == kSessionRequiresSasl) {
    return Status(Status::Code::kDenied,
                  "you may not read it; ask an administrator, or reach HBase with --master");
  }
  if (error != 0) return UnavailableError("the server answers with the error {}", error);
  const std::string_view bytes = in.Bytes(std::max(in.Big<int32_t>(), 0));  // Null has size -1.
  if (!in.ok()) return NotZooKeeper();
  return std::string(bytes);
}

Result<std::string> ZooKeeperClient::Exchange(std::string_view message) {
  const Deadline deadline = After(std::min(config_.timeout, kConnectTimeout));
  HB_TRY(session_->Send(Sized(message), deadline));
  std::array<char, sizeof(uint32_t)> size{};
  HB_TRY(session_->Receive(size, deadline));
  if (LoadBig<uint32_t>(size.data()) > kMaxMessageSize) return NotZooKeeper();
  std::string reply(LoadBig<uint32_t>(size.data()), '\0');
  HB_TRY(session_->Receive(reply, deadline));
  return reply;
}

}  // namespace hbulk
