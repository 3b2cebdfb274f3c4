// Snappy and LZ4, which both write each match as a head, the literals before the match, and a tail.
#include "hfile/matches/match_writers.h"

// Highway compiles this file once for each instruction set, and picks one at run time.
#undef HWY_TARGET_INCLUDE
// NOLINTNEXTLINE(bugprone-suspicious-include)
#define HWY_TARGET_INCLUDE "hfile/matches/byte_writers.cc"
#include <hwy/foreach_target.h>  // Must come before highway.h.

#include <hwy/highway.h>

#include <array>

HWY_BEFORE_NAMESPACE();
namespace hbulk::HWY_NAMESPACE {
namespace {

constexpr uint32_t kShortLiterals = 32;

// Up to three bytes in the low end of a word, and their number in the high byte. A zero tail says
// that the match is not a short one.
struct Ends {
  uint32_t head;
  uint32_t tail;
};

// A varint of the text's size, and then elements, whose lowest two bits give their kind. Integers
// are little-endian.
//
//   literal     00 | size - 1 in 6 bits, or 59 + n and then size - 1 in n bytes | the bytes
//   short copy  01 | size - 4 in 3 bits | distance in 11 bits, with the high three first
//   long copy   10 | size - 1 in 6 bits | distance in 16 bits
struct Snappy {
  static constexpr uint32_t kMaxShortMatch = 64;

  HWY_INLINE static uint32_t Head(uint32_t literals, uint32_t /*size*/) {
    return literals == 0 ? 0 : (literals - 1) << 2 | 1 << 24;
  }

  HWY_INLINE static uint32_t Tail(uint32_t size, uint32_t distance) {
    const uint32_t as_short = 1 | (size - 4) << 2 | distance >> 8 << 5 | distance << 8 | 2 << 24;
    const uint32_t as_long = 2 | (size - 1) << 2 | distance << 8 | 3 << 24;
    return ((size < 12) & (distance < 2048)) ? as_short : as_long;
  }

  HWY_INLINE static char* PutLiterals(char* to, std::string_view bytes) {
    if (bytes.empty()) return to;
    const size_t last = bytes.size() - 1;
    if (last < 60) return PutPadded(PutBig<uint8_t>(to, last << 2), bytes);
    const size_t width = DivideUp(std::bit_width(last), 8);
    Put<uint64_t>(to, (59 + width) << 2 | last << 8);
    return PutBytes(to + 1 + width, bytes);
  }

  HWY_INLINE static char* PutMatch(char* to, std::string_view literals, Match match) {
    to = PutLiterals(to, literals);
    for (uint32_t rest = match.size; rest > 0;) {
      const uint32_t size = rest > kMaxShortMatch ? kMaxShortMatch - Match::kMinSize : rest;
      const uint32_t tail = Tail(size, match.distance);
      Put(to, tail);
      to += tail >> 24;
      rest -= size;
    }
    return to;
  }
};

// A block is a series of sequences, and the last has only literals:
//
//   4 bits of literal count | 4 bits of match size - 4 | excess | literals | u16 distance | excess
//
// A count of 15 goes on in its excess: bytes that are added to it, up to the first below 255.
struct Lz4 {
  static constexpr uint32_t kMaxShortMatch = Match::kMinSize + 15 + 254;

  HWY_INLINE static uint32_t Nibble(uint32_t count) { return count < 15 ? count : 15; }

  HWY_INLINE static uint32_t Head(uint32_t literals, uint32_t size) {
    const uint32_t counts = Nibble(literals) << 4 | Nibble(size - Match::kMinSize);
    return counts | (literals < 15 ? 1 << 24 : (literals - 15) << 8 | 2 << 24);
  }

  HWY_INLINE static uint32_t Tail(uint32_t size, uint32_t distance) {
    const uint32_t count = size - Match::kMinSize;
    return distance | (count < 15 ? 2 << 24 : (count - 15) << 16 | 3 << 24);
  }

  HWY_INLINE static char* PutExcess(char* to, size_t count) {
    if (count < 15) return to;
    for (count -= 15; count >= 255; count -= 255) *to++ = '\xFF';
    return PutBig<uint8_t>(to, count);
  }

  HWY_INLINE static char* PutLiterals(char* to, std::string_view bytes, uint32_t match_count = 0) {
    to = PutBig<uint8_t>(to, Nibble(bytes.size()) << 4 | Nibble(match_count));
    return PutPadded(PutExcess(to, bytes.size()), bytes);
  }

  HWY_INLINE static char* PutMatch(char* to, std::string_view literals, Match match) {
    const uint32_t count = match.size - Match::kMinSize;
    return PutExcess(Put(PutLiterals(to, literals, count), match.distance), count);
  }
};

// Vector code works out the heads and tails of a strip of matches. That leaves three moves of fixed
// size for each match, with no branch that depends on the data unless the match is a long one.
template <typename Format>
HWY_INLINE char* PutMatches(char* to, std::string_view text, std::span<const Match> matches) {
  constexpr size_t kStrip = 256;
  std::array<uint32_t, kStrip + 1> done;
  std::array<uint32_t, kStrip> heads;
  std::array<uint32_t, kStrip> tails;
  std::array<uint32_t, kStrip> to_tail;
  done[0] = 0;
  while (!matches.empty()) {
    const size_t count = std::min(matches.size(), kStrip);
    const auto word = [&](size_t i) HWY_ATTR {
      return LoadUnaligned<uint32_t>(reinterpret_cast<const char*>(matches.data()) + 4 * i);
    };
    for (size_t i = 0; i < count; ++i) done[i + 1] = word(2 * i) + (word(2 * i + 1) & UINT16_MAX);
    for (size_t i = 0; i < count; ++i) {
      const uint32_t size = word(2 * i + 1) & UINT16_MAX;
      const uint32_t literals = word(2 * i) - done[i];
      const bool is_short = (literals <= kShortLiterals) & (size <= Format::kMaxShortMatch);
      heads[i] = Format::Head(literals, size);
      tails[i] = is_short ? Format::Tail(size, word(2 * i + 1) >> 16) : 0;
      to_tail[i] = (heads[i] >> 24) + literals;
    }
    const auto high_byte = [](const uint32_t& word) {
      return reinterpret_cast<const uint8_t*>(&word)[3];
    };
    for (size_t i = 0; i < count; ++i) {
      const char* const literals = text.data() + done[i];
      if (tails[i] == 0) [[unlikely]] {
        to = Format::PutMatch(to, {literals, matches[i].start - done[i]}, matches[i]);
        continue;
      }
      Put(to, heads[i]);
      // Most literals fit the first half, and a narrow move crosses fewer cache lines.
      constexpr size_t kHalf = kShortLiterals / 2;
      char* const body = to + high_byte(heads[i]);
      std::memcpy(body, literals, kHalf);
      if (to_tail[i] > kHalf) [[unlikely]]
        std::memcpy(body + kHalf, literals + kHalf, kHalf);
      to += to_tail[i];
      Put(to, tails[i]);
      to += high_byte(tails[i]);
    }
    done[0] = done[count];
    matches = matches.subspan(count);
  }
  return Format::PutLiterals(to, text.substr(done[0]));
}

char* PutSnappy(char* to, std::string_view text, std::span<const Match> matches) {
  return PutMatches<Snappy>(PutVarint(to, text.size()), text, matches);
}

char* PutLz4(char* to, std::string_view text, std::span<const Match> matches) {
  return PutMatches<Lz4>(to, text, matches);
}

}  // namespace
}  // namespace hbulk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hbulk {
namespace {

HWY_EXPORT(PutSnappy);
HWY_EXPORT(PutLz4);

// In both formats a match saves at least a byte, which pays for the head of short literals.
size_t MaxWrittenSize(std::string_view text) { return text.size() + text.size() / 16 + 32; }

}  // namespace

void AppendSnappy(std::string_view text, std::span<const Match> matches, Buffer& out) {
  out.SetEnd(HWY_DYNAMIC_DISPATCH(PutSnappy)(out.Room(MaxWrittenSize(text)), text, matches));
}

void AppendLz4(std::string_view text, std::span<const Match> matches, Buffer& out) {
  out.SetEnd(HWY_DYNAMIC_DISPATCH(PutLz4)(out.Room(MaxWrittenSize(text)), text, matches));
}

}  // namespace hbulk
#endif
