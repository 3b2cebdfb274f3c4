// Integers as bytes, and the small memory operations that hot loops are made of.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace hbulk {

static_assert(std::endian::native == std::endian::little);

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;
inline constexpr size_t kGiB = 1024 * kMiB;

// "Padded" memory may be read and written this far past its end, so that short copies and
// comparisons need no loop.
inline constexpr size_t kPadding = 64;

inline constexpr size_t kMaxVarintSize = 10;

template <typename T>
T LoadUnaligned(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

// Like every Put function, returns the end of what it wrote.
template <typename T>
char* Put(char* to, const T& value) {
  std::memcpy(to, &value, sizeof(T));
  return to + sizeof(T);
}

template <std::integral T>
T LoadBig(const char* from) {
  return std::byteswap(LoadUnaligned<T>(from));
}

template <std::integral T>
char* PutBig(char* to, std::integral auto value) {
  return Put(to, std::byteswap(static_cast<T>(value)));
}

inline char* PutBytes(char* to, std::string_view bytes) {
  return std::copy(bytes.begin(), bytes.end(), to);
}

// PutBytes for padded memory on both sides. Short strings cost one fixed-size move.
inline char* PutPadded(char* to, std::string_view bytes) {
  constexpr size_t kShort = 32;
  std::memcpy(to, bytes.data(), kShort);
  if (bytes.size() > kShort) [[unlikely]] {
    if (bytes.size() <= 2 * kShort) {
      std::memcpy(to + kShort, bytes.data() + kShort, kShort);
    } else {
      std::memcpy(to + kShort, bytes.data() + kShort, bytes.size() - kShort);
    }
  }
  return to + bytes.size();
}

// LEB128.
inline char* PutVarint(char* to, uint64_t value) {
  while (value >= 0x80) [[unlikely]] {
    *to++ = static_cast<char>(value | 0x80);
    value >>= 7;
  }
  *to++ = static_cast<char>(value);
  return to;
}

// Reads what this process wrote with PutVarint. Bytes from a file go through ByteReader.
inline uint64_t TakeVarint(const char*& from) {
  uint64_t value = static_cast<uint8_t>(*from++);
  if (value < 0x80) [[likely]] {
    return value;
  }
  value &= 0x7F;
  for (int shift = 7;; shift += 7) {
    const uint64_t byte = static_cast<uint8_t>(*from++);
    value |= (byte & 0x7F) << shift;
    if (byte < 0x80) return value;
  }
}

// Hadoop's variable-length long, for values that are not negative: one byte up to 127, else the
// byte -112 - n and n big-endian bytes.
inline char* PutVlong(char* to, uint64_t value) {
  if (value < 0x80) return PutBig<uint8_t>(to, value);
  const int size = static_cast<int>(std::bit_width(value) + 7) / 8;
  to = PutBig<int8_t>(to, -112 - size);
  for (int i = size - 1; i >= 0; --i) to = PutBig<uint8_t>(to, value >> (8 * i));
  return to;
}

// How many of the first `limit` bytes are equal. Both sides must be padded.
inline size_t CommonPrefixPadded(const char* a, const char* b, size_t limit) {
  for (size_t at = 0; at < limit; at += 8) {
    if (const uint64_t differ = LoadUnaligned<uint64_t>(a + at) ^ LoadUnaligned<uint64_t>(b + at);
        differ != 0) {
      return std::min(limit, at + std::countr_zero(differ) / 8);
    }
  }
  return limit;
}

// Like a.compare(b), without a call. Both sides must be padded.
inline int ComparePadded(std::string_view a, std::string_view b) {
  const size_t limit = std::min(a.size(), b.size());
  const size_t common = CommonPrefixPadded(a.data(), b.data(), limit);
  if (common < limit) return static_cast<uint8_t>(a[common]) - static_cast<uint8_t>(b[common]);
  return static_cast<int>(a.size() > b.size()) - static_cast<int>(a.size() < b.size());
}

inline bool EqualPadded(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CommonPrefixPadded(a.data(), b.data(), a.size()) == a.size();
}

constexpr size_t DivideUp(size_t value, size_t divisor) { return (value + divisor - 1) / divisor; }
constexpr size_t RoundUp(size_t value, size_t unit) { return DivideUp(value, unit) * unit; }

}  // namespace hbulk
