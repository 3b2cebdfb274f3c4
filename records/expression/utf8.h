// Positions in UTF-8 text. Any byte that does not continue a character starts one, as in Hive, so
// these are safe on bytes that are not UTF-8.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace hbulk {

inline bool StartsCharacter(char byte) { return (static_cast<uint8_t>(byte) & 0xC0) != 0x80; }

// Java holds such a character, as an emoji is, as two of its chars.
inline bool StartsSurrogatePair(char byte) { return static_cast<uint8_t>(byte) >= 0xF0; }

inline int64_t CountCharacters(std::string_view text) {
  return std::ranges::count_if(text, StartsCharacter);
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
