// Positions in UTF-8 text. Any byte that does not continue a character starts one, as in Hive, so
// these are safe on bytes that are not UTF-8.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "base/bytes.h"

namespace hbulk {

inline bool StartsCharacter(char byte) { return (static_cast<uint8_t>(byte) & 0xC0) != 0x80; }

// Java holds such a character, as an emoji is, as two of its chars.
inline bool StartsSurrogatePair(char byte) { return static_cast<uint8_t>(byte) >= 0xF0; }

// The text must be padded.
inline bool IsAscii(std::string_view text) {
  uint64_t bits = 0;
  for (; text.size() >= 8; text.remove_prefix(8)) bits |= LoadUnaligned<uint64_t>(text.data());
  bits |= LoadUnaligned<uint64_t>(text.data()) & ((uint64_t{1} << 8 * text.size()) - 1);
  return (bits & 0x8080808080808080) == 0;
}

inline int64_t CountCharacters(std::string_view text) {
  return std::ranges::count_if(text, StartsCharacter);
}

// The number of Java's chars.
inline int64_t CountUtf16(std::string_view text) {
  return CountCharacters(text) + std::ranges::count_if(text, StartsSurrogatePair);
}

// The offset of the character that has `count` others before it, or else the size of the text.
inline size_t OffsetOfCharacter(std::string_view text, size_t count) {
  if (count >= text.size()) return text.size();
  size_t at = 0;
  while (at < text.size() && (!StartsCharacter(text[at]) || count-- > 0)) ++at;
  return at;
}

// Removes the first character of `text`, which must not be empty, and returns it.
inline std::string_view TakeCharacter(std::string_view& text) {
  size_t size = 1;
  while (size < text.size() && !StartsCharacter(text[size])) ++size;
  const std::string_view character = text.substr(0, size);
  text.remove_prefix(size);
  return character;
}

inline std::string_view WithoutEndSpaces(std::string_view text) {
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace hbulk
