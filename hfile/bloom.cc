#include "hfile/bloom.h"
#include "base/hot_loop.h"

namespace hbulk {

uint32_t MurmurHash(std::string_view bytes, uint32_t seed) {
  constexpr uint32_t kMultiplier = 0x5bd1e995;
  uint32_t hash = seed ^ static_cast<uint32_t>(bytes.size());
  for (; bytes.size() >= 4; bytes.remove_prefix(4)) {
    const uint32_t word = LoadUnaligned<uint32_t>(bytes.data()) * kMultiplier;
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

HB_HOT_LOOP void BloomKeys::Hash(CellSpan cells, Array<Entry>& entries) {
  entries.Clear();
  if (bloom_.kind == Bloom::Kind::kNone) return;
  const auto collect = [&](const auto& identity_of) {
    Entry* entry = entries.Room(cells.size());
    // Rows tend to be alike, so the length of one run of equal keys is a good guess at the next.
    size_t run = 1;
    for (size_t first = 0; first < cells.size(); first += run) {
      const std::string_view identity = identity_of(cells[first].key());
      const auto has_run_of = [&](size_t count) {
        return first + count <= cells.size() &&
               EqualPadded(identity, identity_of(cells[first + count - 1].key()));
      };
      if (!has_run_of(run)) run = 1;
      while (has_run_of(run + 1)) ++run;
      size_t cell = first;
      while (markers_only_ && cell < first + run && !IsFamilyMarker(cells[cell].key().type()))
        ++cell;
      if (cell < first + run)
        *entry++ = {BloomHash::Of(Bytes(cells[cell].key())), static_cast<uint32_t>(cell)};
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
