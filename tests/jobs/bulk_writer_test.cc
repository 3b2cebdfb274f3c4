#include "hbulk/bulk_writer.h"

#include <algorithm>
#include <filesystem>

#include "base/bytes.h"
#include "hbulk/interrupt.h"
#include "hbulk/verify.h"
#include "tests/support/cells.h"

namespace hbulk {
namespace {

class BulkWriterTest : public testing::Test {
 protected:
  Result<BuildSummary> Write(std::span<const TestCell> cells,
                             Duplicates duplicates = Duplicates::kError) {
    options_.directory = dir_ / "out";
    options_.overwrite = true;
    HB_ASSIGN(BulkWriter writer, BulkWriter::Create(options_, {duplicates, 1}));
    for (const TestCell& cell : cells) HB_TRY(writer.Add(cell.view()));
    return writer.Finish();
  }

  std::string Stored() const { return ScanText({.paths = {dir_ / "out"}, .raw = true}); }

  TempDir dir_;
  OutputOptions options_{.resources = {.memory = 32 * kMiB, .threads = 3}};
};

TEST_F(BulkWriterTest, GivesTheJobsTimestampToACellThatHasNone) {
  options_.directory = dir_ / "out";
  BulkWriter writer = Ok(BulkWriter::Create(options_, {.timestamp = 7}));
  Ok(writer.Add({.row = "r", .family = "d", .qualifier = "q", .value = "v"}));
  Ok(writer.Finish());
  EXPECT_EQ(Stored(), "r\td\tq\t7\tPut\tv\n");
}

TEST_F(BulkWriterTest, StopsAtItsOwnTokenAndLeavesNothing) {
  const std::stop_source source;
  options_.directory = dir_ / "out";
  options_.stop = source.get_token();
  BulkWriter writer = Ok(BulkWriter::Create(options_));
  Ok(writer.Add({.row = "r", .family = "d", .qualifier = "q", .value = "v"}));
  source.request_stop();
  Ok(CheckInterrupt());
  EXPECT_EQ(writer.Finish().status().code(), Status::Code::kInterrupted);
  EXPECT_FALSE(std::filesystem::exists(dir_ / "out"));
}

TEST_F(BulkWriterTest, SortsRowsThatRepeatColumnsReorderThemOrOutgrowTheDictionary) {
  Random random(1);
  std::vector<TestCell> cells;
  std::vector<std::string> names = {"b", "", "ab", "a", std::string(200, 'q')};
  for (int row = 0; row < 6000; ++row) {
    if (random.OneIn(20)) std::ranges::shuffle(names, random.engine());
    if (row > 1000) names[random.Below(3)] = std::to_string(row);
    const std::string key = random.Text(9, "0123456789");
    for (const std::string& name : std::span(names).first(random.OneIn(10) ? 5 : 3)) {
      for (const char* family : {"e", "dd"})
        cells.push_back(
            {key, family, name, random.OneIn(9) ? 5 : row, CellType::kPut, random.Awkward(40)});
    }
    if (random.OneIn(50)) cells.push_back({key, "e", names[0], 9000, CellType::kPut, "newer"});
  }
  AppendTag(cells[7].tags, {9, "tag"});
  Ok(Write(cells, Duplicates::kFirst));
  SortAndDeduplicate(cells);
  EXPECT_TRUE(Stored() == TextOf(cells));
}

TEST_F(BulkWriterTest, ChecksACellInAColumnThatItKnows) {
  options_.directory = dir_ / "out";
  BulkWriter writer = Ok(BulkWriter::Create(options_));
  for (const char* row : {"a", "b", "c"}) Ok(writer.Add({row, "d", "q", 1}));
  EXPECT_THAT(ErrorOf(writer.Add({"", "d", "q", 1})), HasSubstr("empty"));
  EXPECT_THAT(ErrorOf(writer.Add({std::string(kMaxRowSize + 1, 'r'), "d", "q", 1})),
              HasSubstr("limit"));
  EXPECT_THAT(ErrorOf(writer.Add({"d", "d", "q", -1})), HasSubstr("range"));
  EXPECT_THAT(ErrorOf(writer.Add({"d", "d", "q", 1, CellType::kDeleteFamily})),
              HasSubstr("qualifier"));
  EXPECT_EQ(Ok(writer.Finish()).cells, 3);
}

TEST_F(BulkWriterTest, SortsAnyCellsIntoRegions) {
  Random random(1);
  std::vector<TestCell> cells = RandomCells(random, 5000, {.tags = true});
  for (TestCell& cell : cells) cell.family = random.Text(1, "abc");
  std::ranges::shuffle(cells.begin(), cells.begin() + 2500, random.engine());
  options_.regions.count = 5;
  options_.files.families["b"].encoding = Encoding::kDiff;
  const BuildSummary summary = Ok(Write(cells));
  SortAndDeduplicate(cells);
  EXPECT_EQ(Stored(), TextOf(cells));
  EXPECT_EQ(summary.cells, cells.size());
  EXPECT_EQ(summary.files.size(), 15);
  EXPECT_THAT(Ok(Verify({{dir_ / "out"}})).faults, IsEmpty());
}

TEST_F(BulkWriterTest, AppliesThePolicyForDuplicatesInSmallAndHugeRows) {
  Random random(2);
  std::vector<TestCell> cells(40000);
  for (size_t i = 0; i < cells.size(); ++i) {
    cells[i] = {i % 8 == 0 ? "r" + random.Awkward(2) : "ra",
                "f",
                random.Awkward(i % 8 == 0 ? 1 : 5),
                static_cast<int64_t>(random.Below(3)),
                CellType::kPut,
                std::to_string(i)};
  }
  EXPECT_THAT(ErrorOf(Write(cells)), HasSubstr("two different values"));
  EXPECT_THAT(dir_.Names(), IsEmpty());
  for (const Duplicates policy : {Duplicates::kFirst, Duplicates::kLast}) {
    const BuildSummary summary = Ok(Write(cells, policy));
    std::vector<TestCell> expected = cells;
    if (policy == Duplicates::kLast) std::ranges::reverse(expected);
    SortAndDeduplicate(expected);
    EXPECT_TRUE(Stored() == TextOf(expected));
    EXPECT_EQ(summary.records.merged, cells.size() - expected.size());
  }
}

TEST_F(BulkWriterTest, GoesOnAfterABadCell) {
  BulkWriter writer = Ok(BulkWriter::Create({.directory = dir_ / "out"}));
  Ok(writer.Add({"a", "f", "q", 1}));
  EXPECT_THAT(ErrorOf(writer.Add({"", "f"})), HasSubstr("row key is empty"));
  EXPECT_THAT(ErrorOf(writer.Add({"a", "f/.."})), HasSubstr("family"));
  EXPECT_THAT(ErrorOf(writer.Add({"a", "f", "q", INT64_MAX / 2})), HasSubstr("a day ahead"));
  EXPECT_THAT(ErrorOf(writer.Add({"a", "f", "q", 1, CellType::kDeleteFamily})),
              HasSubstr("qualifier"));
  EXPECT_EQ(Ok(writer.Finish()).cells, 1);
  EXPECT_THAT(ErrorOf(writer.Finish()), HasSubstr("already finished"));
}

}  // namespace
}  // namespace hbulk
