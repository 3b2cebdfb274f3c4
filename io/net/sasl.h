#pragma once

#include <memory>
#include <string>

#include "io/net/channel.h"
#include "io/net/cluster_config.h"

namespace hbulk {

// The client's side of SASL with Kerberos. The caller carries its tokens, since each protocol
// frames them in its own way. Not thread-safe.
class SaslClient {
 public:
  static constexpr std::string_view kMechanism = "GSSAPI";

  // `service` must outlive the client.
  static Result<std::unique_ptr<SaslClient>> Create(Kerberos& kerberos,
                                                    const SecureService& service,
                                                    const Address& server);
  virtual ~SaslClient() = default;

  // Returns the next token to send. The first challenge is empty.
  virtual Result<std::string> Step(std::string_view challenge) = 0;
  virtual bool done() const = 0;
  // Once done: whether the protection agreed on changes the bytes that follow.
  virtual bool wraps() const = 0;
  // The error for a server that breaks off, giving `reason`.
  virtual Status Refused(std::string_view reason) const = 0;

  // Returns `channel`, wrapped if the protection agreed on is integrity or privacy.
  static std::unique_ptr<Channel> Protect(std::unique_ptr<SaslClient> client,
                                          std::unique_ptr<Channel> channel);
};

// Receives a token of a size that a server has just given.
Result<std::string> ReceiveToken(Channel& channel, uint32_t size, Deadline deadline);

}  // namespace hbulk
