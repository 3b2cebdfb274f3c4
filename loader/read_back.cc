#include "loader/read_back.h"

#include <algorithm>
#include <set>

#include "base/errors.h"
#include "base/hash.h"
#include "base/stopwatch.h"
#include "loader/load_sources.h"

namespace hbulk {
namespace {

constexpr size_t kRows = 128;
constexpr size_t kCellsPerRow = 8;
constexpr size_t kReadsAtOnce = 8;

// Adds about `count` of the file's rows, evenly spread.
Status ChooseRows(const OpenHFile& file, size_t count, std::set<std::string>& rows) {
  const IndexBlock& root = file.root_index();
  const size_t blocks = std::min(count, root.size());
  ReadScratch scratch;
  PlainCells cells;
  IndexCursor index(file);
  for (size_t i = 0; i < blocks; ++i) {
    HB_TRY(index.Seek(Key(root.key((2 * i + 1) * root.size() / (2 * blocks))), scratch));
    HB_TRY(file.ReadCells(index.handle(), scratch, cells).status());
    const size_t step = DivideUp(cells.size(), DivideUp(count, blocks));
    for (size_t cell = 0; cell < cells.size(); cell += step)
      rows.emplace(cells.span()[cell].key().row());
  }
  return {};
}

}  // namespace

Result<ReadBack> ReadBack::Sample(std::span<const StoreFile> files, Resources resources) {
  std::set<std::string> rows;
  for (size_t i = 0; i < files.size(); i += DivideUp(files.size(), kRows)) {
    HB_TRY(ChooseRows(*files[i].reader, DivideUp(kRows, files.size()), rows));
  }
  resources.threads = 1;
  ReadBack sample;
  for (const std::string& row : rows) {
    HB_TRY(sample.SamplePuts(files, row, resources));
    HB_TRY(sample.SampleMarkers(files, row, resources));
  }
  return sample;
}

bool ReadBack::Expected::Covers(const Cell& cell) const {
  return cell.family == family && (IsFamilyMarker(type) || cell.qualifier == qualifier);
}

Status ReadBack::SamplePuts(std::span<const StoreFile> files, const std::string& row,
                            const Resources& resources) {
  const auto visible = [](const StoreFile&) { return Retention::ForReading({}, 1, NowMillis()); };
  return VisitCells(files, {row, row + '\0', visible}, MemoryPlan(resources), [&](auto entries) {
    for (size_t i = 0; i < entries.size(); i += DivideUp(entries.size(), kCellsPerRow)) {
      const Key key = entries[i].cell().key();
      cells_.push_back({row, std::string(key.family()), std::string(key.qualifier()),
                        key.timestamp(), key.type(), Hash(entries[i].cell().value())});
    }
    return Result<bool>(entries.empty());
  });
}

// Takes only the newest marker of each type in a column or family, since that one reaches furthest.
Status ReadBack::SampleMarkers(std::span<const StoreFile> files, const std::string& row,
                               const Resources& resources) {
  std::vector<Expected> markers;
  const auto find = [&](std::span<const CellMerge::Entry> entries) -> Result<bool> {
    for (const CellMerge::Entry entry : entries) {
      const Cell cell = entry.cell().key().ToCell();
      const auto outranks = [&](const Expected& marker) {
        return marker.type == cell.type && marker.Covers(cell);
      };
      if (cell.type == CellType::kPut || std::ranges::any_of(markers, outranks)) continue;
      markers.push_back(
          {row, std::string(cell.family), std::string(cell.qualifier), cell.timestamp, cell.type});
      if (markers.size() == kCellsPerRow) return false;
    }
    return true;
  };
  const auto note_puts = [&](std::span<const CellMerge::Entry> entries) -> Result<bool> {
    for (const CellMerge::Entry entry : entries) {
      const Cell cell = entry.cell().key().ToCell();
      for (Expected& marker : markers) {
        if (cell.type == CellType::kPut && marker.Covers(cell))
          marker.newest_put = std::max(marker.newest_put, cell.timestamp);
      }
    }
    return true;
  };
  HB_TRY(VisitCells(files, {row, row + '\0'}, MemoryPlan(resources), find));
  if (!markers.empty())
    HB_TRY(VisitCells(files, {row, row + '\0'}, MemoryPlan(resources), note_puts));
  cells_.insert(cells_.end(), markers.begin(), markers.end());
  return {};
}

Status ReadBack::CheckPut(Catalog& catalog, const TableName& table, const Expected& wanted) {
  std::string trouble = "a delete marker or the TTL hides it";
  const auto judge = [&](std::span<const Cell> cells) -> Result<bool> {
    for (const Cell& cell : cells) {
      if (cell.timestamp > wanted.timestamp)
        trouble = StrFormat("a newer cell, at {}, hides it", cell.timestamp);
      if (cell.timestamp == wanted.timestamp)
        trouble = Hash(cell.value) == wanted.value_hash
                      ? ""
                      : "another value with that timestamp hides it";
    }
    return true;
  };
  const TableScan scan{wanted.row, wanted.row + '\0', {{wanted.family, wanted.qualifier}}};
  HB_TRY(catalog.Scan(table, scan, judge).Within("they cannot be read back"));
  if (trouble.empty()) return {};
  return InputError(
      "a read does not show the one at {}, timestamp {}: {}; to "
      "outrank what is in the table, load with a later timestamp",
      DescribeColumn({wanted.row, wanted.family, wanted.qualifier}), wanted.timestamp, trouble);
}

Status ReadBack::CheckMarker(Catalog& catalog, const TableName& table, const Expected& marker) {
  const bool one_version =
      marker.type == CellType::kDelete || marker.type == CellType::kDeleteFamilyVersion;
  Status survivor;
  const auto judge = [&](std::span<const Cell> cells) -> Result<bool> {
    for (const Cell& cell : cells) {
      const bool is_ours = cell.timestamp > marker.timestamp && cell.timestamp <= marker.newest_put;
      if (one_version ? cell.timestamp != marker.timestamp : is_ours) continue;
      survivor = InputError(
          "a read still shows {}, timestamp {}, after the delete at {}; to outrank what is in "
          "the table, load with a later timestamp",
          DescribeColumn(cell), cell.timestamp, marker.timestamp);
      return false;
    }
    return true;
  };
  TableScan scan{marker.row, marker.row + '\0', {{marker.family}}, one_version ? UINT32_MAX : 1};
  if (!IsFamilyMarker(marker.type)) scan.columns[0].qualifier = marker.qualifier;
  HB_TRY(catalog.Scan(table, scan, judge).Within("they cannot be read back"));
  return survivor;
}

Result<uint64_t> ReadBack::Check(Catalog& catalog, const TableName& table) const {
  HB_TRY(ParallelFor(kReadsAtOnce, cells_.size(), [&](size_t i) {
    return (cells_[i].type == CellType::kPut ? CheckPut : CheckMarker)(catalog, table, cells_[i]);
  }));
  return cells_.size();
}

}  // namespace hbulk
