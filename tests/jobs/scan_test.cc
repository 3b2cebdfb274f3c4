#include "hbulk/scan.h"

#include <algorithm>

#include "base/bytes.h"
#include "tests/support/cells.h"

namespace hbulk {
namespace {

// What a read shows, worked out the slow way. `cells` are sorted and have distinct keys.
std::vector<TestCell> Visible(const std::vector<TestCell>& cells, size_t versions) {
  std::vector<TestCell> visible;
  std::vector<TestCell> markers;
  size_t count = 0;
  for (const TestCell& cell : cells) {
    if (!markers.empty() && markers[0].row != cell.row) markers.clear();
    if (cell.type != CellType::kPut) {
      markers.push_back(cell);
      continue;
    }
    const auto masks = [&](const TestCell& marker) {
      const bool reaches_back =
          marker.type == CellType::kDeleteColumn || marker.type == CellType::kDeleteFamily;
      return (IsFamilyMarker(marker.type) || marker.qualifier == cell.qualifier) &&
             (reaches_back ? cell.timestamp <= marker.timestamp
                           : cell.timestamp == marker.timestamp);
    };
    if (std::ranges::any_of(markers, masks)) continue;
    const bool same_column = !visible.empty() && visible.back().row == cell.row &&
                             visible.back().qualifier == cell.qualifier;
    count = same_column ? count + 1 : 1;
    if (count <= versions) visible.push_back(cell);
  }
  return visible;
}

class ScanTest : public testing::Test {
 protected:
  // Small blocks make many slices, which end inside rows too.
  void AddFile(const std::string& name, std::span<const TestCell> cells, CellLayout layout = {}) {
    options_.paths.push_back(dir_ / name);
    WriteHFile(dir_ / name, cells,
               {.file = {.block_size = 60, .index_block_size = 300}, .layout = layout});
  }

  TempDir dir_;
  ScanOptions options_{.resources = {.memory = 32 * kMiB, .threads = 3}};
};

TEST_F(ScanTest, ShowsWhatAReadWouldWithLaterFilesWinning) {
  std::vector<TestCell> all;
  // More files than are kept open.
  for (int file = 0; file < 70; ++file) {
    Random random(file);
    const std::vector<TestCell> cells = RandomCells(random, 60);
    AddFile(std::to_string(file), cells);
    all.insert(all.begin(), cells.begin(), cells.end());
  }
  options_.raw = true;
  EXPECT_EQ(std::ranges::count(ScanText(options_), '\n'), all.size());
  SortAndDeduplicate(all);
  options_.raw = false;
  for (const uint32_t versions : {1, 3}) {
    options_.versions = versions;
    EXPECT_EQ(ScanText(options_), TextOf(Visible(all, versions)));
  }
}

TEST_F(ScanTest, AFamilyMarkerReachesTheEndOfAHugeRow) {
  std::vector<TestCell> cells = {{"r", "f", "", 5, CellType::kDeleteFamily}};
  for (int i = 0; i < 2000; ++i)
    cells.push_back({"r", "f", StrFormat("{:04}", i), i % 500 == 499 ? 6 : 5});
  AddFile("file", cells);
  EXPECT_EQ(std::ranges::count(ScanText(options_), '\n'), 4);
}

TEST_F(ScanTest, SelectsRows) {
  Random random(1);
  const std::vector<TestCell> cells = RandomCells(random, 1000);
  AddFile("file", cells);
  options_.raw = true;
  const auto expect_rows = [&](const ScanOptions& options, const auto& wanted) {
    std::vector<TestCell> expected;
    std::ranges::copy_if(cells, std::back_inserter(expected),
                         [&](const TestCell& cell) { return wanted(cell.row); });
    EXPECT_EQ(ScanText(options), TextOf(expected));
  };
  for (int round = 0; round < 40; ++round) {
    const std::string key = "r" + random.Awkward(3);
    ScanOptions options = options_;
    options.prefix = key;
    expect_rows(options, [&](const std::string& row) { return row.starts_with(key); });
    options.row = key;
    expect_rows(options, [&](const std::string& row) { return row == key; });
    options = options_;
    options.start_row = key;
    options.stop_row = "r" + random.Awkward(3);
    expect_rows(options,
                [&](const std::string& row) { return row >= key && row < options.stop_row; });
  }
  options_.max_rows = 1;
  expect_rows(options_, [&](const std::string& row) { return row == cells[0].row; });
}

TEST_F(ScanTest, SequenceIdsOutrankTheOrderOfArguments) {
  const auto one = [](const char* value, uint64_t id) {
    return std::vector<TestCell>{{.row = "r", .family = "f", .value = value, .sequence_id = id}};
  };
  AddFile("0a_SeqId_7_", one("loaded", 0));
  AddFile("0b", one("flushed before", 5), {.sequence_ids = true});
  AddFile("0c", one("not yet loaded", 0));
  EXPECT_THAT(ScanText(options_), HasSubstr("\tloaded\n"));
  AddFile("0d", one("flushed after", 9), {.sequence_ids = true});
  std::ranges::reverse(options_.paths);
  EXPECT_THAT(ScanText(options_), HasSubstr("\tflushed after\n"));
}

}  // namespace
}  // namespace hbulk
