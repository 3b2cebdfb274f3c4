// What writers and readers of HBase's bloom filters share: which bytes are hashed, and which bits a
// hash selects. A filter is a series of chunks, each a bare bit array for a range of keys.
#pragma once

#include <string_view>

#include "hfile/plain_cells.h"

namespace hbulk {

// 32-bit MurmurHash2 as HBase has it: the last one to three bytes count as signed.
uint32_t MurmurHash(std::string_view bytes, uint32_t seed);

struct BloomHash {
  static constexpr uint32_t kMurmurId = 1;

  static BloomHash Of(std::string_view bytes) {
    const uint32_t first = MurmurHash(bytes, 0);
    return {first, MurmurHash(bytes, first)};
  }

  // The i-th bit, before it is reduced modulo the number of bits in the chunk.
  uint32_t Bit(uint32_t i) const {
    const uint32_t sum = first + i * step;
    const uint32_t sign = -(sum >> 31);  // The absolute value, without an unpredictable branch.
    return (sum ^ sign) - sign;
  }

  uint32_t first;
  uint32_t step;
};

// Picks the cells, and the bytes of their keys, that go into one of a file's bloom filters.
class BloomKeys {
 public:
  explicit BloomKeys(Bloom bloom) : bloom_(bloom) {}

  // HBase's delete-family bloom filter, which lets a read skip the search for family markers.
  static BloomKeys FamilyMarkers() {
    BloomKeys keys({Bloom::Kind::kRow, 0});
    keys.markers_only_ = true;
    return keys;
  }

  struct Entry {
    BloomHash hash;
    uint32_t cell;
  };

  bool by_column() const { return bloom_.kind == Bloom::Kind::kRowColumn; }
  bool markers_only() const { return markers_only_; }

  // The bytes that stand for `key`, valid until the next call: its row, a prefix of that, or the
  // first possible key of its column with the family left out.
  std::string_view Bytes(Key key);

  // The order of two results of Bytes, in padded memory.
  int Compare(std::string_view a, std::string_view b) const {
    return by_column() ? CompareKeys(Key(a), Key(b)) : ComparePadded(a, b);
  }

  // Replaces `entries` with one for each distinct key among the sorted `cells`.
  void Hash(CellSpan cells, Array<Entry>& entries);

 private:
  Bloom bloom_;
  bool markers_only_ = false;
  OwnedKey column_;
};

}  // namespace hbulk
