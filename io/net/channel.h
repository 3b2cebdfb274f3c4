#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "io/address.h"
#include "io/net/retry.h"

namespace hbulk {

// A two-way stream of bytes to a server. TLS and SASL are channels that wrap another. Not
// thread-safe. Every failure is kNoReply, after which the channel is useless.
class Channel {
 public:
  virtual ~Channel() = default;

  virtual Status Send(std::string_view bytes, Deadline deadline) = 0;

  // Returns the number of bytes received, which is at least one.
  virtual Result<size_t> ReceiveSome(std::span<char> to, Deadline deadline) = 0;

  // Whether the server has hung up, or spoken out of turn, since the last exchange.
  virtual bool IsStale() const = 0;

  Status Receive(std::span<char> to, Deadline deadline);
};

enum class HostForm : uint8_t { kCanonical, kNumeric };
// Resolves a host as Java's servers do, to its IPv4 address or to that address's name in DNS.
// Returns `host` unchanged if the lookup fails.
std::string LookUp(const std::string& host, HostForm form);

// Fails with kUnavailable.
Result<std::unique_ptr<Channel>> ConnectTcp(const Address& address,
                                            std::chrono::milliseconds timeout);

}  // namespace hbulk
