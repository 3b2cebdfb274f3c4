#include "hfile/key.h"

#include <string>

namespace hbulk {
namespace {

// The shortest string above `left` and not above `right`. Requires left < right.
std::string ShortestBetween(std::string_view left, std::string_view right) {
  const size_t common =
      CommonPrefixPadded(left.data(), right.data(), std::min(left.size(), right.size()));
  std::string between(left.substr(0, common));
  between += common < left.size() ? static_cast<char>(left[common] + 1) : '\0';
  return between;
}

}  // namespace

OwnedKey ShortKeyBetween(Key left, Key right) {
  if (left.row() != right.row()) return OwnedKey::FirstOf(ShortestBetween(left.row(), right.row()));
  if (left.family() != right.family() || left.qualifier() == right.qualifier()) {
    return OwnedKey(right);
  }
  return OwnedKey::FirstOf(right.row(), right.family(),
                           ShortestBetween(left.qualifier(), right.qualifier()));
}

}  // namespace hbulk
