#include "hfile/cell_stats.h"

namespace hbulk {

CellStats CellStats::Of(CellSpan cells, CellLayout layout) {
  CellStats stats;
  stats.cells = cells.size();
  for (size_t i = 0; i < cells.size(); ++i) {
    const Key key = cells[i].key();
    const int64_t timestamp = key.timestamp();
    stats.key_bytes += key.bytes().size();
    stats.value_bytes += cells[i].value().size();
    stats.max_timestamp = std::max(stats.max_timestamp, timestamp);
    if (key.type() == CellType::kPut) [[likely]] {
      stats.earliest_put = std::min(stats.earliest_put, timestamp);
    } else {
      const bool reaches_back =
          key.type() == CellType::kDeleteColumn || key.type() == CellType::kDeleteFamily;
      stats.min_timestamp =
          std::min({stats.min_timestamp, timestamp, reaches_back ? 0 : timestamp});
      if (IsFamilyMarker(key.type())) ++stats.family_markers;
    }
  }
  stats.min_timestamp = std::min(stats.min_timestamp, stats.earliest_put);
  for (size_t i = 0; layout != CellLayout{} && i < cells.size(); ++i) {
    const PlainCell::Extras extras = cells[i].extras(layout);
    stats.max_tags_size = std::max(stats.max_tags_size, extras.tags.size());
    stats.max_sequence_id = std::max(stats.max_sequence_id, extras.sequence_id);
  }
  return stats;
}

void CellStats::Add(const CellStats& other) {
  cells += other.cells;
  key_bytes += other.key_bytes;
  value_bytes += other.value_bytes;
  family_markers += other.family_markers;
  min_timestamp = std::min(min_timestamp, other.min_timestamp);
  max_timestamp = std::max(max_timestamp, other.max_timestamp);
  earliest_put = std::min(earliest_put, other.earliest_put);
  max_sequence_id = std::max(max_sequence_id, other.max_sequence_id);
  max_tags_size = std::max(max_tags_size, other.max_tags_size);
}

VersionCounts VersionCounts::Of(CellSpan cells, const CellStats& stats) {
  const auto puts = [](PlainCell cell) { return cell.key().type() == CellType::kPut ? 1U : 0U; };
  if (stats.min_timestamp == stats.max_timestamp)
    return {puts(cells.front()), puts(cells.back()), 1};
  VersionCounts counts;
  bool in_first = true;
  for (size_t i = 0; i < cells.size(); ++i) {
    const bool continues =
        i == 0 || EqualPadded(cells[i].key().column(), cells[i - 1].key().column());
    in_first = in_first && continues;
    counts.last = (continues ? counts.last : 0) + puts(cells[i]);
    counts.first = in_first ? counts.last : counts.first;
    counts.most = std::max(counts.most, counts.last);
  }
  return counts;
}

}  // namespace hbulk
