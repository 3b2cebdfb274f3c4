#include "hbulk/hfile/bloom.h"

namespace hbulk {

uint32_t MurmurHash(std::string_view bytes, uint32_t seed) {
  constexpr uint32_t kMultiplier = 0x5bd1e995;
  uint32_t hash = seed ^ static_cast<uint32_t>(bytes.size());
  for (; bytes.size() >= 4; bytes.remove_prefix(4)) {
    const uint32_t word = Load<uint32_t>(bytes.data()) * kMultiplier;
    hash = hash * kMultiplier ^ (word ^ word >> 24) * kMultiplier;
  }
  if (!bytes.empty()) {
    for (size_t i = 0; i < bytes.size(); ++i) {
      hash ^= static_cast<uint32_t>(static_cast<int8_t>(bytes[i])) << (8 * i);
    }
    hash *= kMultiplier;
  }
  hash = (hash ^ hash >> 13) * kMultiplier;
  return hash ^ hash >> 15;
}

std::string_view BloomKeys::Bytes(Key key) {
  if (bloom_.kind == Bloom::Kind::kRowPrefix) return key.row().substr(0, bloom_.prefix_size);
  if (!by_column()) return key.row();
  column_.Set(Cell{key.row(), {}, key.qualifier(), kLatestTimestamp, CellType::kFirst, {}, {}});
  return column_.key().bytes();
}

void BloomKeys::Hash(CellSpan cells, Array<Entry>& entries) {
  entries.Clear();
  if (bloom_.kind == Bloom::Kind::kNone) return;
  const auto collect = [&](const auto& identity_of) {
    Entry* entry = entries.Room(cells.size());
    std::string_view previous;
    for (uint32_t i = 0; i < cells.size(); ++i) {
      const Key key = cells[i].key();
      if (markers_only_ && !IsFamilyMarker(key.type())) continue;
      const std::string_view identity = identity_of(key);
      if (previous.data() != nullptr && EqualPadded(identity, previous)) continue;
      previous = identity;
      *entry++ = {BloomHash::Of(Bytes(key)), i};
    }
    entries.SetEnd(entry);
  };
  if (by_column()) {
    collect([](Key key) { return key.column(); });
  } else {
    const size_t limit = bloom_.kind == Bloom::Kind::kRowPrefix ? bloom_.prefix_size : SIZE_MAX;
    collect([limit](Key key) { return key.row().substr(0, limit); });
  }
}

}  // namespace hbulk
