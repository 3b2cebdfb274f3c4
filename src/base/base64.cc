#include "hbulk/base/base64.h"

#include <array>

namespace hbulk {
namespace {

constexpr std::string_view kAlphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

constexpr auto kDigitOf = [] {
  std::array<uint8_t, 256> digits{};
  for (size_t c = 0; c < digits.size(); ++c) {
    digits[c] = static_cast<uint8_t>(kAlphabet.find(static_cast<char>(c)));
  }
  return digits;
}();

}  // namespace

void AppendBase64(std::string_view bytes, Buffer& out) {
  char* to = out.Extend(4 * DivideUp(bytes.size(), 3));
  for (size_t at = 0; at < bytes.size(); at += 3) {
    std::array<char, 4> group{};
    const size_t count = bytes.copy(group.data(), 3, at);
    const auto bits = LoadBig<uint32_t>(group.data());
    for (size_t i = 0; i < 4; ++i) *to++ = i <= count ? kAlphabet[bits >> (26 - 6 * i) & 63] : '=';
  }
}

bool AppendFromBase64(std::string_view text, Buffer& out) {
  for (int i = 0; i < 2 && text.ends_with('='); ++i) text.remove_suffix(1);
  uint32_t bits = 0;
  int held = 0;
  for (const uint8_t c : text) {
    if (kDigitOf[c] > 63) return false;
    bits = bits << 6 | kDigitOf[c];
    held += 6;
    if (held >= 8) out.Push(static_cast<char>(bits >> (held -= 8)));
  }
  return held != 6;
}

}  // namespace hbulk
