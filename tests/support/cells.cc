#include "tests/support/cells.h"

#include <algorithm>
#include <array>

#include "hbulk/hfile_reader.h"
#include "hfile/plain_cells.h"
#include "records/text/cells_text.h"

namespace hbulk {

TestCell TestCell::Of(const Cell& cell) {
  return {std::string(cell.row),
          std::string(cell.family),
          std::string(cell.qualifier),
          cell.timestamp,
          cell.type,
          std::string(cell.value),
          std::string(cell.tags),
          cell.sequence_id};
}

std::string TextOf(std::span<const TestCell> cells) {
  constexpr CellLayout kLayout{.tags = true};
  Buffer text;
  PlainCells padded;
  for (const TestCell& cell : cells) {
    padded.Clear();
    padded.Add(cell.view(), kLayout);
    AppendCellsText(padded.span().front().ToCell(kLayout), text);
  }
  return std::string(text.view());
}

std::ostream& operator<<(std::ostream& out, const TestCell& cell) {
  return out << TextOf({&cell, 1});
}

void SortAndDeduplicate(std::vector<TestCell>& cells) {
  const auto order = [](const TestCell& a, const TestCell& b) {
    return CompareKeys(a.view(), b.view());
  };
  std::ranges::stable_sort(cells,
                           [&](const auto& a, const auto& b) { return std::is_lt(order(a, b)); });
  const auto repeats = std::ranges::unique(
      cells, [&](const auto& a, const auto& b) { return std::is_eq(order(a, b)); });
  cells.erase(repeats.begin(), repeats.end());
}

std::vector<TestCell> RandomCells(Random& random, size_t count, CellLayout layout) {
  using enum CellType;
  constexpr std::array kMarkers = {kDelete, kDeleteColumn, kDeleteFamily, kDeleteFamilyVersion};
  constexpr std::array<int64_t, 7> kTimestamps = {0, 1, 2, 255, 256, 1700000000000, 1700000000001};
  std::vector<TestCell> cells;
  while (cells.size() < count) {
    const std::string row = (random.OneIn(40) ? std::string(300, 'r') : "r") + random.Awkward(6);
    for (size_t left = 1 + random.Below(6); left > 0; --left) {
      TestCell cell{row, "f", random.Awkward(2), kTimestamps[random.Below(kTimestamps.size())]};
      if (random.OneIn(5)) {
        cell.type = kMarkers[random.Below(kMarkers.size())];
        if (IsFamilyMarker(cell.type)) cell.qualifier.clear();
      } else {
        cell.value = random.OneIn(3) ? "same" : random.Awkward(random.OneIn(20) ? 400 : 10);
      }
      if (layout.tags && random.OneIn(3)) AppendTag(cell.tags, {100, random.Awkward(4) + ","});
      if (layout.sequence_ids) cell.sequence_id = random.Below(random.OneIn(2) ? 100 : 1 << 30);
      cells.push_back(std::move(cell));
    }
  }
  SortAndDeduplicate(cells);
  return cells;
}

void WriteHFile(const std::string& path, std::span<const TestCell> cells,
                const HFileWriter::Options& options) {
  HFileWriter writer = Ok(HFileWriter::Create(path, options));
  for (const TestCell& cell : cells) Ok(writer.Add(cell.view()));
  Ok(writer.Finish());
}

std::vector<TestCell> ReadHFile(const std::string& path) {
  std::vector<TestCell> cells;
  for (HFileReader reader = Ok(HFileReader::Open(path)); !reader.done(); Ok(reader.Next())) {
    cells.push_back(TestCell::Of(reader.cell()));
  }
  return cells;
}

std::string ScanText(const ScanOptions& options) {
  StringOutput out;
  Ok(Scan(options, out));
  return out.text;
}

}  // namespace hbulk
