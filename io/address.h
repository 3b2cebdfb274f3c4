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

// scheme://authority/path, as Hadoop writes them. The path is not percent-encoded.
struct Uri {
  // Text without a scheme is all path.
  static Uri Parse(std::string_view text);

  std::string scheme;
  std::string authority;
  std::string path;
};

inline bool IsLocalPath(std::string_view path) { return Uri::Parse(path).scheme.empty(); }

}  // namespace hbulk
