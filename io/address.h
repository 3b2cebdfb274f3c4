#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hbulk/status.h"

namespace hbulk {

// A server's host and TCP port.
struct Address {
  // Takes HOST, HOST:PORT or [IPV6]:PORT. Refuses a host with characters that are special in a URL.
  static Result<Address> Parse(std::string_view text, uint16_t default_port);
  static Result<std::vector<Address>> ParseList(std::string_view text, uint16_t default_port);

  std::string ToString() const;
  auto operator<=>(const Address&) const = default;

  std::string host;
  uint16_t port = 0;
};

}  // namespace hbulk
