#pragma once

#include <memory>
#include <string>

#include "io/net/channel.h"

namespace hbulk {

// A file of certificates, and perhaps a key, in PEM or PKCS#12. An empty path is none.
struct KeyStore {
  std::string path;
  std::string password;
};

// Starts TLS on connections. It always checks the server's certificate and name. Thread-safe.
class TlsClient {
 public:
  // Without `trust`, the system's authorities are trusted.
  static Result<std::unique_ptr<TlsClient>> Create(const KeyStore& trust, const KeyStore& identity);
  virtual ~TlsClient() = default;

  virtual Result<std::unique_ptr<Channel>> Connect(std::unique_ptr<Channel> channel,
                                                   const Address& server,
                                                   Deadline deadline) const = 0;
};

// The file of the authorities that this machine trusts, or empty if it has none. A library that was
// built for another distribution would not find it.
std::string MachineAuthorities();

Result<std::string> CertificatesAsPem(const KeyStore& store);
Status UntrustedCertificate(std::string_view server, std::string_view reason);

}  // namespace hbulk
