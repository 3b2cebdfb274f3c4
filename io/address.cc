#include "io/address.h"

#include <algorithm>
#include <cctype>

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

bool IsMadeOf(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](uint8_t c) {
    return std::isalnum(c) != 0 || punctuation.contains(static_cast<char>(c));
  });
}

}  // namespace

Result<Address> Address::Parse(std::string_view text, uint16_t default_port) {
  std::string_view host = Trim(text);
  std::optional<uint16_t> port = default_port;
  if (const size_t colon = host.rfind(':');
      colon != std::string_view::npos && !host.ends_with(']')) {
    port = ParseInteger<uint16_t>(host.substr(colon + 1));
    host = host.substr(0, colon);
  }
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  if (port.value_or(0) == 0 || !IsMadeOf(host, bracketed ? ":." : "-._")) {
    return UsageError("{} is not an address; write it as HOST:PORT", Quote(text));
  }
  return Address{std::string(host), *port};
}

Result<std::vector<Address>> Address::ParseList(std::string_view text, uint16_t default_port) {
  std::vector<Address> addresses;
  for (const std::string_view item : Split(text, ',')) {
    if (Trim(item).empty()) continue;
    HB_ASSIGN(addresses.emplace_back(), Parse(item, default_port));
  }
  return addresses;
}

std::string Address::ToString() const {
  return !host.contains(':') ? StrFormat("{}:{}", host, port) : StrFormat("[{}]:{}", host, port);
}

}  // namespace hbulk
