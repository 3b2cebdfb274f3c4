#include "hfile/cell_stats.h"
#include "base/hot_loop.h"

namespace hbulk {
namespace {

// The sizes and the latest timestamp, and the earliest as if every cell were a Put. Returns whether
// every cell is one.
HB_HOT_LOOP bool SurveyCells(CellSpan cells, CellStats& stats) {
  uint64_t sizes = 0;  // A block has under 4 GiB, so the two halves of this sum stay apart.
  int64_t earliest = kLatestTimestamp;
  int64_t latest = -1;
  uint32_t other_types = 0;
  for (size_t i = 0; i < cells.size(); ++i) {
    const Key key = cells[i].key();
    sizes += LoadBig<uint64_t>(cells[i].bytes().data());
    earliest = std::min(earliest, key.timestamp());
    latest = std::max(latest, key.timestamp());
    other_types |= std::to_underlying(key.type()) ^ std::to_underlying(CellType::kPut);
  }
  stats.key_bytes = sizes >> 32;
  stats.value_bytes = static_cast<uint32_t>(sizes);
  stats.earliest_put = earliest;
  stats.max_timestamp = latest;
  return other_types == 0;
}

void SurveyMarkers(CellSpan cells, CellStats& stats) {
  stats.earliest_put = kLatestTimestamp;
  for (size_t i = 0; i < cells.size(); ++i) {
    const Key key = cells[i].key();
    const int64_t timestamp = key.timestamp();
    if (key.type() == CellType::kPut) {
      stats.earliest_put = std::min(stats.earliest_put, timestamp);
    } else {
      const bool reaches_back =
          key.type() == CellType::kDeleteColumn || key.type() == CellType::kDeleteFamily;
      stats.min_timestamp =
          std::min({stats.min_timestamp, timestamp, reaches_back ? 0 : timestamp});
      if (IsFamilyMarker(key.type())) ++stats.family_markers;
    }
  }
}

}  // namespace

CellStats CellStats::Of(CellSpan cells, CellLayout layout) {
  CellStats stats;
  stats.cells = cells.size();
  if (!SurveyCells(cells, stats)) SurveyMarkers(cells, stats);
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
