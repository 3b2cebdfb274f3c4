#include "io/net/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/store.h>
#include <openssl/ui.h>

#include <array>
#include <cstdlib>
#include <vector>

#include "base/buffer.h"
#include "base/local_file.h"
#include "base/shared_library.h"
#include "io/net/java_key_store.h"

namespace hbulk {
namespace {

struct LibSsl : SharedLibrary {
  LibSsl() : SharedLibrary("libssl.so.3", "libssl3", HB_SPARE("spare-libssl.so.3")) {}
  HB_IMPORT(BIO_new);
  HB_IMPORT(BIO_s_mem);
  HB_IMPORT(BIO_read);
  HB_IMPORT(BIO_write);
  HB_IMPORT(BIO_vfree);
  HB_IMPORT(ERR_clear_error);
  HB_IMPORT(ERR_peek_last_error);
  HB_IMPORT(ERR_reason_error_string);
  HB_IMPORT(OSSL_STORE_attach);
  HB_IMPORT(OSSL_STORE_load);
  HB_IMPORT(OSSL_STORE_close);
  HB_IMPORT(OSSL_STORE_INFO_get0_CERT);
  HB_IMPORT(OSSL_STORE_INFO_get0_PKEY);
  HB_IMPORT(OSSL_STORE_INFO_free);
  HB_IMPORT(PEM_write_bio_X509);
  HB_IMPORT(UI_UTIL_wrap_read_pem_callback);
  HB_IMPORT(UI_destroy_method);
  HB_IMPORT(TLS_client_method);
  HB_IMPORT(SSL_CTX_new);
  HB_IMPORT(SSL_CTX_free);
  HB_IMPORT(SSL_CTX_ctrl);
  HB_IMPORT(SSL_CTX_set_verify);
  HB_IMPORT(SSL_CTX_set_default_verify_dir);
  HB_IMPORT(SSL_CTX_load_verify_file);
  HB_IMPORT(SSL_CTX_get_cert_store);
  HB_IMPORT(SSL_CTX_use_certificate);
  HB_IMPORT(SSL_CTX_use_PrivateKey);
  HB_IMPORT(SSL_CTX_check_private_key);
  HB_IMPORT(SSL_new);
  HB_IMPORT(SSL_free);
  HB_IMPORT(SSL_ctrl);
  HB_IMPORT(SSL_set_bio);
  HB_IMPORT(SSL_set1_host);
  HB_IMPORT(SSL_connect);
  HB_IMPORT(SSL_read);
  HB_IMPORT(SSL_write);
  HB_IMPORT(SSL_get_error);
  HB_IMPORT(SSL_get_verify_result);
  HB_IMPORT(X509_STORE_add_cert);
  HB_IMPORT(X509_STORE_set_flags);
  HB_IMPORT(X509_verify_cert_error_string);

  std::string_view LastError() const {
    const char* reason = ERR_reason_error_string(ERR_peek_last_error());
    return reason == nullptr ? "the connection was closed" : reason;
  }

  std::string Drain(BIO* memory) const {
    std::string bytes;
    std::array<char, 16 * kKiB> part;
    for (int size = 0; (size = BIO_read(memory, part.data(), part.size())) > 0;)
      bytes.append(part.data(), size);
    return bytes;
  }
};

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

struct StoreContent {
  std::vector<Owned<OSSL_STORE_INFO>> entries;  // These own the certificates and the key.
  std::vector<X509*> certificates;
  EVP_PKEY* key = nullptr;
};

Result<StoreContent> ReadStore(const LibSsl& ssl, KeyStore store, bool needs_key = false) {
  HB_ASSIGN(std::string bytes, ReadSmallFile(LocalFiles(), store.path, 16 * kMiB));
  if (IsJavaKeyStore(bytes) && needs_key) {
    return UnsupportedError(
        "{0} has its key in Java's own JKS format; convert it with `keytool -importkeystore "
        "-srckeystore {0} -destkeystore new.p12 -deststoretype pkcs12`, and name that with "
        "--tls-cert",
        store.path);
  }
  if (IsJavaKeyStore(bytes)) {
    HB_ASSIGN(bytes, TrustedCertificatesOf(bytes).Within(store.path));
  }
  const Owned<BIO> input(ssl.BIO_new(ssl.BIO_s_mem()), ssl.BIO_vfree);
  ssl.BIO_write(input.get(), bytes.data(), static_cast<int>(bytes.size()));
  const auto give_password = [](char* to, int room, int /*writing*/, void* password) {
    return static_cast<int>(static_cast<std::string*>(password)->copy(to, room));
  };
  const Owned<UI_METHOD> asker(ssl.UI_UTIL_wrap_read_pem_callback(give_password, 0),
                               ssl.UI_destroy_method);
  const std::unique_ptr<OSSL_STORE_CTX, int (*)(OSSL_STORE_CTX*)> reader(
      ssl.OSSL_STORE_attach(input.get(), "file", nullptr, nullptr, asker.get(), &store.password,
                            nullptr, nullptr, nullptr),
      ssl.OSSL_STORE_close);
  StoreContent content;
  while (OSSL_STORE_INFO* entry = reader == nullptr ? nullptr : ssl.OSSL_STORE_load(reader.get())) {
    content.entries.emplace_back(entry, ssl.OSSL_STORE_INFO_free);
    if (X509* certificate = ssl.OSSL_STORE_INFO_get0_CERT(entry))
      content.certificates.push_back(certificate);
    if (content.key == nullptr) content.key = ssl.OSSL_STORE_INFO_get0_PKEY(entry);
  }
  if (!content.certificates.empty()) return content;
  return InputError(
      "{} gives no certificate; it must be PEM or PKCS#12, with any password in the site files or "
      "$HBULK_TLS_PASSWORD",
      store.path);
}

// OpenSSL works on memory, and the inner channel brings the deadlines.
class TlsChannel final : public Channel {
 public:
  TlsChannel(const LibSsl& ssl, SSL_CTX* context, std::unique_ptr<Channel> inner)
      : ssl_(ssl),
        session_(ssl.SSL_new(context), ssl.SSL_free),
        incoming_(ssl.BIO_new(ssl.BIO_s_mem())),
        outgoing_(ssl.BIO_new(ssl.BIO_s_mem())),
        inner_(std::move(inner)) {
    ssl.SSL_set_bio(session_.get(), incoming_, outgoing_);
  }

  Status ShakeHands(const Address& server, Deadline deadline) {
    std::string host = server.host;
    ssl_.SSL_ctrl(session_.get(), SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
                  host.data());
    if (ssl_.SSL_set1_host(session_.get(), host.c_str()) != 1) return OutOfMemoryError();
    const Status status =
        Drive(deadline, [&] { return ssl_.SSL_connect(session_.get()); }).status();
    if (const auto verdict = ssl_.SSL_get_verify_result(session_.get()); verdict != X509_V_OK) {
      return UntrustedCertificate(server.ToString(), ssl_.X509_verify_cert_error_string(verdict));
    }
    if (status.ok()) return {};
    return NoReplyError(
        "cannot start TLS with {}: {}; check that it has TLS, and that it trusts the client "
        "certificate (--tls-cert)",
        server.ToString(), status.message());
  }

  Status Send(std::string_view bytes, Deadline deadline) override {
    return Drive(deadline,
                 [&] {
                   return ssl_.SSL_write(session_.get(), bytes.data(),
                                         static_cast<int>(bytes.size()));
                 })
        .status();
  }

  Result<size_t> ReceiveSome(std::span<char> to, Deadline deadline) override {
    return Drive(deadline, [&] {
      return ssl_.SSL_read(session_.get(), to.data(), static_cast<int>(to.size()));
    });
  }

  bool IsStale() const override { return inner_->IsStale(); }

 private:
  // Repeats `call` until it has had the bytes that it needs.
  Result<size_t> Drive(Deadline deadline, const auto& call) {
    constexpr size_t kStep = 64 * kKiB;
    for (;;) {
      ssl_.ERR_clear_error();
      const int result = call();
      const bool failed =
          result <= 0 && ssl_.SSL_get_error(session_.get(), result) != SSL_ERROR_WANT_READ;
      if (failed) return NoReplyError("{}", ssl_.LastError());
      HB_TRY(inner_->Send(ssl_.Drain(outgoing_), deadline));
      if (result > 0) return static_cast<size_t>(result);
      HB_ASSIGN(const size_t size, inner_->ReceiveSome({bytes_.Resize(kStep), kStep}, deadline));
      ssl_.BIO_write(incoming_, bytes_.data(), static_cast<int>(size));
    }
  }

  const LibSsl& ssl_;
  Owned<SSL> session_;
  BIO* incoming_;  // The session owns both.
  BIO* outgoing_;
  std::unique_ptr<Channel> inner_;
  Buffer bytes_;
};

class OpenSslClient final : public TlsClient {
 public:
  explicit OpenSslClient(const LibSsl& ssl)
      : ssl_(ssl), context_(ssl.SSL_CTX_new(ssl.TLS_client_method()), ssl.SSL_CTX_free) {
    ssl.SSL_CTX_set_verify(context_.get(), SSL_VERIFY_PEER, nullptr);
    ssl.SSL_CTX_ctrl(context_.get(), SSL_CTRL_SET_MIN_PROTO_VERSION, TLS1_2_VERSION, nullptr);
  }

  Status Trust(const KeyStore& store) {
    if (store.path.empty()) {
      ssl_.SSL_CTX_set_default_verify_dir(context_.get());
      ssl_.SSL_CTX_load_verify_file(context_.get(), MachineAuthorities().c_str());
      return {};
    }
    HB_ASSIGN(const StoreContent content, ReadStore(ssl_, store));
    X509_STORE* trusted = ssl_.SSL_CTX_get_cert_store(context_.get());
    // As in Java, whatever is in a trust store is trusted, and need not be a root.
    ssl_.X509_STORE_set_flags(trusted, X509_V_FLAG_PARTIAL_CHAIN);
    for (X509* certificate : content.certificates) ssl_.X509_STORE_add_cert(trusted, certificate);
    return {};
  }

  Status Identify(const KeyStore& store) {
    if (store.path.empty()) return {};
    HB_ASSIGN(const StoreContent content, ReadStore(ssl_, store, /*needs_key=*/true));
    if (content.key == nullptr ||
        ssl_.SSL_CTX_use_certificate(context_.get(), content.certificates[0]) != 1 ||
        ssl_.SSL_CTX_use_PrivateKey(context_.get(), content.key) != 1 ||
        ssl_.SSL_CTX_check_private_key(context_.get()) != 1) {
      return InputError(
          "{} gives no key for its certificate; put both in the file, and any password in "
          "$HBULK_TLS_PASSWORD",
          store.path);
    }
    for (X509* issuer : std::span(content.certificates).subspan(1)) {
      ssl_.SSL_CTX_ctrl(context_.get(), SSL_CTRL_CHAIN_CERT, 1, issuer);
    }
    return {};
  }

  Result<std::unique_ptr<Channel>> Connect(std::unique_ptr<Channel> channel, const Address& server,
                                           Deadline deadline) const override {
    auto secure = std::make_unique<TlsChannel>(ssl_, context_.get(), std::move(channel));
    HB_TRY(secure->ShakeHands(server, deadline));
    return secure;
  }

 private:
  const LibSsl& ssl_;
  Owned<SSL_CTX> context_;
};

}  // namespace

Result<std::unique_ptr<TlsClient>> TlsClient::Create(const KeyStore& trust,
                                                     const KeyStore& identity) {
  HB_ASSIGN(const LibSsl* ssl, SharedLibrary::Get<LibSsl>());
  auto client = std::make_unique<OpenSslClient>(*ssl);
  HB_TRY(client->Trust(trust));
  HB_TRY(client->Identify(identity));
  return client;
}

std::string MachineAuthorities() {
  if (const char* chosen = std::getenv("SSL_CERT_FILE")) return chosen;
  // As Debian, Red Hat and SUSE name it.
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem"}) {
    if (LocalFiles().Stat(path).ok()) return path;
  }
  return "";
}

Result<std::string> CertificatesAsPem(const KeyStore& store) {
  HB_ASSIGN(const LibSsl* ssl, SharedLibrary::Get<LibSsl>());
  HB_ASSIGN(const StoreContent content, ReadStore(*ssl, store));
  const Owned<BIO> pem(ssl->BIO_new(ssl->BIO_s_mem()), ssl->BIO_vfree);
  for (X509* certificate : content.certificates) ssl->PEM_write_bio_X509(pem.get(), certificate);
  return ssl->Drain(pem.get());
}

Status UntrustedCertificate(std::string_view server, std::string_view reason) {
  return IoError(
      "the certificate of {} cannot be trusted: {}; name its authority with --tls-ca, and the "
      "server as its certificate does",
      server, reason);
}

}  // namespace hbulk
