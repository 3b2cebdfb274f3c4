#include "io/net/sasl.h"

#include <sasl/sasl.h>

#include "base/buffer.h"
#include "base/shared_library.h"
#include "base/text.h"

namespace hbulk {
namespace {

constexpr size_t kMaxTokenSize = kMiB;
// The largest size that SASL can announce. HBase wraps a reply whole, whatever size was agreed.
constexpr unsigned kMaxPacketSize = 0xFFFFFF;

struct LibSasl : SharedLibrary {
  // Debian keeps the old name for the library that is libsasl2.so.3 on Red Hat.
  LibSasl() : SharedLibrary("libsasl2.so.2", "libsasl2-2", "libsasl2.so.3") {
    if (sasl_client_init == nullptr) return;
    sasl_set_mutex([]() -> void* { return new std::mutex; },
                   [](void* mutex) { return static_cast<std::mutex*>(mutex)->lock(), 0; },
                   [](void* mutex) { return static_cast<std::mutex*>(mutex)->unlock(), 0; },
                   [](void* mutex) { delete static_cast<std::mutex*>(mutex); });
    sasl_client_init(nullptr);
  }
  HB_IMPORT(sasl_set_mutex);
  HB_IMPORT(sasl_client_init);
  HB_IMPORT(sasl_client_new);
  HB_IMPORT(sasl_client_start);
  HB_IMPORT(sasl_client_step);
  HB_IMPORT(sasl_setprop);
  HB_IMPORT(sasl_getprop);
  HB_IMPORT(sasl_encode);
  HB_IMPORT(sasl_decode);
  HB_IMPORT(sasl_errdetail);
  HB_IMPORT(sasl_dispose);
};

class CyrusClient final : public SaslClient {
 public:
  CyrusClient(const LibSasl& sasl, const SecureService& service) : sasl_(sasl), service_(service) {}
  CyrusClient(const CyrusClient&) = delete;
  CyrusClient& operator=(const CyrusClient&) = delete;
  ~CyrusClient() override { sasl_.sasl_dispose(&connection_); }

  Status Start(const Address& server) {
    const std::string& pattern = service_.principal;
    const size_t slash = pattern.find('/');
    if (slash == std::string::npos) {
      return UsageError(
          "{} must be a principal like hbase/_HOST@REALM, but is {}; give --conf with the "
          "cluster's own hbase-site.xml",
          service_.principal_key, Quote(pattern));
    }
    std::string host = pattern.substr(slash + 1, pattern.find('@') - slash - 1);
    if (host == "_HOST") host = ToLower(LookUp(server.host, HostForm::kCanonical));
    principal_ = pattern.substr(0, slash + 1) + host;
    HB_TRY(Check(sasl_.sasl_client_new(pattern.substr(0, slash).c_str(), host.c_str(), nullptr,
                                       nullptr, nullptr, 0, &connection_)));
    // SASL counts 0 for no wrapping, 1 for integrity, and above that the bits of a cipher's key.
    const Protection most = *service_.levels.rbegin();
    const sasl_security_properties_t wanted{
        .min_ssf = static_cast<sasl_ssf_t>(*service_.levels.begin()),
        .max_ssf = most == Protection::kPrivacy ? INT32_MAX : static_cast<sasl_ssf_t>(most),
        .maxbufsize = kMaxPacketSize,
        .security_flags = SASL_SEC_MUTUAL_AUTH};
    return Check(sasl_.sasl_setprop(connection_, SASL_SEC_PROPS, &wanted));
  }

  Result<std::string> Step(std::string_view challenge) override {
    const char* token = nullptr;
    unsigned size = 0;
    sasl_interact_t* prompts = nullptr;
    int code = SASL_INTERACT;
    // SASL prompts for one thing, a user to act as, and that is left empty.
    for (int round = 0; round < 2 && code == SASL_INTERACT; ++round) {
      code = started_ ? sasl_.sasl_client_step(connection_, challenge.data(), challenge.size(),
                                               &prompts, &token, &size)
                      : sasl_.sasl_client_start(connection_, std::string(kMechanism).c_str(),
                                                &prompts, &token, &size, nullptr);
      for (sasl_interact_t* prompt = prompts;
           code == SASL_INTERACT && prompt->id != SASL_CB_LIST_END; ++prompt) {
        prompt->result = "";
      }
    }
    started_ = true;
    done_ = code == SASL_OK;
    const auto level = static_cast<Protection>(std::min(Property(SASL_SSF), 2U));
    HB_TRY(Check(done_ && !service_.levels.contains(level) ? SASL_TOOWEAK : code));
    return std::string(token, token + size);
  }

  bool done() const override { return done_; }
  bool wraps() const override { return Property(SASL_SSF) > 0; }

  Status Refused(std::string_view reason) const override {
    return IoError("Kerberos fails for the server's principal {}: {}; check {}", principal_, reason,
                   service_.principal_key);
  }

  // The results of Wrap and Unwrap are valid until the next call. Wrap takes as much as fits in one
  // packet off the front of `bytes`.
  Result<std::string_view> Wrap(std::string_view& bytes) {
    const std::string_view part = bytes.substr(0, std::max(Property(SASL_MAXOUTBUF), 1U));
    bytes.remove_prefix(part.size());
    return Transform(sasl_.sasl_encode, part);
  }
  Result<std::string_view> Unwrap(std::string_view bytes) {
    return Transform(sasl_.sasl_decode, bytes);
  }

 private:
  Result<std::string_view> Transform(decltype(&sasl_encode) function, std::string_view bytes) {
    const char* result = nullptr;
    unsigned size = 0;
    if (function(connection_, bytes.data(), bytes.size(), &result, &size) == SASL_OK) {
      return std::string_view(result, size);
    }
    return NoReplyError("a protected message is damaged: {}", sasl_.sasl_errdetail(connection_));
  }

  unsigned Property(int name) const {
    const void* value = nullptr;
    return sasl_.sasl_getprop(connection_, name, &value) == SASL_OK
               ? *static_cast<const unsigned*>(value)
               : 0;
  }

  Status Check(int code) const {
    if (code == SASL_OK || code == SASL_CONTINUE) return {};
    if (code == SASL_NOMECH) {
      return UnsupportedError(
          "this needs SASL's Kerberos module; install the package libsasl2-modules-gssapi-mit");
    }
    if (code == SASL_TOOWEAK) {
      return IoError(
          "the server does not offer the protection that {} asks for; set it as the cluster does",
          service_.protection_key);
    }
    return connection_ == nullptr ? IoError("cannot start SASL")
                                  : Refused(sasl_.sasl_errdetail(connection_));
  }

  const LibSasl& sasl_;
  const SecureService& service_;
  std::string principal_;
  sasl_conn_t* connection_ = nullptr;
  bool started_ = false;
  bool done_ = false;
};

class SaslChannel final : public Channel {
 public:
  SaslChannel(std::unique_ptr<SaslClient> client, std::unique_ptr<Channel> inner)
      : client_(static_cast<CyrusClient*>(client.release())), inner_(std::move(inner)) {}

  Status Send(std::string_view bytes, Deadline deadline) override {
    while (!bytes.empty()) {
      HB_ASSIGN(const std::string_view packet, client_->Wrap(bytes));
      HB_TRY(inner_->Send(packet, deadline));
    }
    return {};
  }

  Result<size_t> ReceiveSome(std::span<char> to, Deadline deadline) override {
    constexpr size_t kStep = 64 * kKiB;
    while (unread_.empty()) {
      HB_ASSIGN(const size_t size, inner_->ReceiveSome({wrapped_.Resize(kStep), kStep}, deadline));
      HB_ASSIGN(unread_, client_->Unwrap({wrapped_.data(), size}));
    }
    const size_t size = unread_.copy(to.data(), to.size());
    unread_.remove_prefix(size);
    return size;
  }

  bool IsStale() const override { return !unread_.empty() || inner_->IsStale(); }

 private:
  std::unique_ptr<CyrusClient> client_;
  std::unique_ptr<Channel> inner_;
  Buffer wrapped_;
  std::string_view unread_;
};

}  // namespace

Result<std::unique_ptr<SaslClient>> SaslClient::Create(Kerberos& kerberos,
                                                       const SecureService& service,
                                                       const Address& server) {
  HB_TRY(kerberos.Use().status());
  HB_ASSIGN(const LibSasl* sasl, SharedLibrary::Get<LibSasl>());
  auto client = std::make_unique<CyrusClient>(*sasl, service);
  HB_TRY(client->Start(server));
  return client;
}

std::unique_ptr<Channel> SaslClient::Protect(std::unique_ptr<SaslClient> client,
                                             std::unique_ptr<Channel> channel) {
  if (!client->wraps()) return channel;
  return std::make_unique<SaslChannel>(std::move(client), std::move(channel));
}

Result<std::string> ReceiveToken(Channel& channel, uint32_t size, Deadline deadline) {
  if (size > kMaxTokenSize)
    return NoReplyError("the server does not speak SASL; check its address");
  std::string token(size, '\0');
  HB_TRY(channel.Receive(token, deadline));
  return token;
}

}  // namespace hbulk
