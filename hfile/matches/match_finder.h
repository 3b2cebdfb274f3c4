// Finds the repeats in a data block from the block's structure, instead of searching at every byte
// as a general compressor must. A cell repeats the previous cell's row, and an earlier row's sizes,
// qualifier and timestamp, often with the start of its value.
#pragma once

#include <span>
#include <string_view>

#include "hfile/encoding.h"

namespace hbulk {

// The `size` bytes at `start` equal the bytes that lie `distance` before them.
struct Match {
  static constexpr uint32_t kMinSize = 4;
  // No match reaches into this many bytes at the end, as LZ4's format demands.
  static constexpr uint32_t kLastLiterals = 12;

  uint32_t end() const { return start + size; }
  bool operator==(const Match&) const = default;

  uint32_t start;
  uint16_t size;
  uint16_t distance;
};

// Each effort does what the previous one does, and more.
enum class Effort : uint8_t {
  kKeys,    // Looks where the parts of each key start.
  kGaps,    // Searches at every byte of what is left over.
  kValues,  // Tries more candidates, at both ends of each value.
};

// Keeps its memory from one block to the next. Not thread-safe.
class MatchFinder {
 public:
  struct Options {
    Effort effort = Effort::kKeys;
    uint32_t window = 64 * kKiB;  // No distance is longer. A power of two, up to 64 KiB.
  };

  // Returns the matches in `text`, which is a part of `block`'s payload. They count from the start
  // of `text`, stay inside it, are in order and do not overlap. They are valid until the next call.
  //
  // The structure only suggests where to look: every match is found by comparing its bytes. The
  // result is the same on every processor.
  std::span<const Match> Find(const EncodedCells& block, std::string_view text, Options options);

 private:
  Array<Match> guided_;
  Array<Match> searched_;
};

}  // namespace hbulk
