#include "base/base64.h"

#include <algorithm>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>

namespace hbulk {

namespace iterators = boost::archive::iterators;

void AppendBase64(std::string_view bytes, Buffer& out) {
  using Encoder = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  const size_t size = 4 * DivideUp(bytes.size(), 3);
  char* const to = out.Extend(size);
  std::fill(std::copy(Encoder(bytes.begin()), Encoder(bytes.end()), to), to + size, '=');
}

bool AppendFromBase64(std::string_view text, Buffer& out) {
  using Decoder = iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6>;
  for (int i = 0; i < 2 && text.ends_with('='); ++i) text.remove_suffix(1);
  // Boost would throw, which is too slow for a column that is seldom base64.
  const auto is_digit = [](char c) {
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c >= '/' && c <= '9') || c == '+';
  };
  if (text.size() % 4 == 1 || !std::ranges::all_of(text, is_digit)) return false;
  const size_t size = text.size() * 3 / 4;
  std::copy_n(Decoder(text.begin()), size, out.Extend(size));
  return true;
}

}  // namespace hbulk
