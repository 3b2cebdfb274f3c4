#include "hbulk/build.h"

#include <set>

#include "base/bytes.h"
#include "tests/support/cells.h"

namespace hbulk {
namespace {

class BuildTest : public testing::Test {
 protected:
  BuildTest() {
    options_.input.mapping.columns = "HBASE_ROW_KEY,b:y,a:x";
    options_.policy.timestamp = 7;
    options_.output = {.directory = dir_ / "out", .overwrite = true};
  }

  void Give(std::string_view text) { options_.input.paths = {dir_.Write("in.tsv", text)}; }
  std::string Stored() const { return ScanText({.paths = {dir_ / "out"}, .raw = true}); }

  TempDir dir_;
  BuildOptions options_;
};

TEST_F(BuildTest, WritesTheSameFilesWhateverTheThreadsAndMemory) {
  Random random(1);
  const std::string filler = random.Text(4000, "abcdefgh");
  std::string text;
  for (int i = 0; i < 40000; ++i) {
    text += StrFormat("{}\t{}\t{}\n", random.Below(60000), i,
                      filler.substr(i % 3000, random.Below(1000)));
  }
  Give(text);
  options_.policy.duplicates = Duplicates::kLast;
  options_.output.regions = {.count = 3, .max_file_size = 2 * kMiB};
  options_.output.resources = {.memory = kGiB, .threads = 1};
  const BuildSummary plain = Ok(Build(options_));
  EXPECT_EQ(plain.merge_passes, 0);
  EXPECT_EQ(Ok(SampleSplits(options_)).keys, plain.splits);

  options_.output.resources = {.memory = 32 * kMiB, .threads = 64};
  const BuildSummary spilled = Ok(Build(options_));
  EXPECT_EQ(spilled.merge_passes, 1);
  EXPECT_TRUE(spilled.files == plain.files);
}

TEST_F(BuildTest, ReportsEachPhaseAndStopsAtItsOwnToken) {
  Give("r\t1\t2\n");
  std::set<std::string> phases;
  options_.output.progress = [&](const Progress& progress) { phases.emplace(progress.phase); };
  Ok(Build(options_));
  EXPECT_EQ(phases, (std::set<std::string>{"reading", "writing"}));

  const std::stop_source source;
  source.request_stop();
  options_.output.stop = source.get_token();
  Give("other\t1\t2\n");
  EXPECT_EQ(Build(options_).status().code(), Status::Code::kInterrupted);
  EXPECT_EQ(SampleSplits(options_).status().code(), Status::Code::kInterrupted);
  EXPECT_TRUE(Stored().starts_with("r\t"));
}

TEST_F(BuildTest, TurnsAHugeRowOfVersionsIntoColumns) {
  constexpr int kVersions = 30000;
  std::string text;
  std::vector<TestCell> cells = {{"a", "a", "x", 1, CellType::kPut, "1"},
                                 {"z", "b", "y", 1, CellType::kPut, "2"}};
  for (int i = 0; i < kVersions; ++i) {
    const int timestamp = i * 7919 % kVersions;
    text += StrFormat("row\t{0}\ty{0}\tx{0}\n", timestamp);
    cells.push_back({"row", "b", "y", timestamp, CellType::kPut, StrFormat("y{}", timestamp)});
    cells.push_back({"row", "a", "x", timestamp, CellType::kPut, StrFormat("x{}", timestamp)});
  }
  Give("z\t1\t2\t\n" + text + "a\t1\t\t1\nrow\t5\ty5\tx5\n");
  options_.input.mapping = {.columns = "HBASE_ROW_KEY,HBASE_TS_KEY,b:y,a:x", .skip_empty = true};
  options_.output.resources = {.memory = 32 * kMiB, .threads = 2};
  options_.output.regions.max_file_size = 100 * kKiB;
  const BuildSummary summary = Ok(Build(options_));
  SortAndDeduplicate(cells);
  EXPECT_TRUE(Stored() == TextOf(cells));
  EXPECT_EQ(summary.records.merged, 1);
  EXPECT_EQ(summary.files.size(), 3) << "a file ends between rows only";
}

TEST_F(BuildTest, KeepsOneValueOfEachColumnFromALogOfChanges) {
  Random random(1);
  std::string text;
  std::vector<TestCell> log;
  for (int i = 0; i < 40000; ++i) {
    // Half go to one row, which is too large for a batch.
    const std::string row = std::to_string(random.OneIn(2) ? 0 : random.Below(500));
    text += row;
    for (const auto& [family, qualifier] : {std::pair("b", "y"), std::pair("a", "x")}) {
      const std::string value = random.OneIn(3) ? "" : std::to_string(i);
      text += "\t" + value;
      if (!value.empty()) log.push_back({row, family, qualifier, 7, CellType::kPut, value});
    }
    text += "\n";
  }
  Give(text);
  options_.input.mapping.skip_empty = true;
  for (const Duplicates policy : {Duplicates::kFirst, Duplicates::kLast}) {
    std::map<std::pair<std::string, std::string>, TestCell> winners;
    for (const TestCell& cell : log) {
      const auto place = winners.try_emplace({cell.row, cell.family}, cell).first;
      if (policy == Duplicates::kLast) place->second = cell;
    }
    std::vector<TestCell> cells;
    for (const auto& [column, cell] : winners) cells.push_back(cell);
    options_.policy.duplicates = policy;
    options_.output.resources = {.memory = 32 * kMiB, .threads = 2};
    const uint64_t merged = Ok(Build(options_)).records.merged;
    EXPECT_TRUE(Stored() == TextOf(cells));
    options_.output.resources = {.memory = kGiB, .threads = 1};
    EXPECT_EQ(Ok(Build(options_)).records.merged, merged);
    EXPECT_TRUE(Stored() == TextOf(cells));
  }
}

TEST_F(BuildTest, AccountsForEveryRecord) {
  Give("a\t1\t2\n\nb\t\t\na\t1\t2\nshort\n\t1\t2\nc\t\xFF\t2\n");
  options_.input.mapping.skip_empty = true;
  options_.input.max_bad = 3;
  const BuildSummary summary = Ok(Build(options_));
  const BuildSummary::Records& records = summary.records;
  EXPECT_EQ(std::tie(records.read, records.written, records.rejected, records.merged,
                     records.without_cells),
            std::tuple(6, 1, 3, 1, 1));
  EXPECT_EQ(ReadAll(summary.rejects_path), "short\n\t1\t2\nc\t\xFF\t2\n");
  EXPECT_THAT(summary.first_rejects, ElementsAre(HasSubstr("in.tsv, line 5: expected 3 fields"),
                                                 HasSubstr("line 6: the row key is empty"),
                                                 HasSubstr("line 7: the text is not UTF-8")));
}

TEST_F(BuildTest, AConflictNamesBothRecords) {
  options_.input.paths = {dir_.Write("one", "k\t1\t2\n"), dir_.Write("empty", ""),
                          dir_.Write("two", "\nk\t1\t3\n")};
  EXPECT_THAT(ErrorOf(Build(options_)),
              testing::ContainsRegex("'2' .*one, line 1.*'3' .*two, line 2"));
}

TEST_F(BuildTest, MatchesEachFilesColumnsByItsOwnHeader) {
  options_.input = {
      .paths = {dir_.Write("1.csv", "id,x,y\na,1,2\n"), dir_.Write("2.csv", "y,id,x\n4,b,3\n")}};
  Ok(Build(options_));
  EXPECT_EQ(Stored(),
            "a\td\tx\t7\tPut\t1\na\td\ty\t7\tPut\t2\nb\td\tx\t7\tPut\t3\nb\td\ty\t7\tPut\t4\n");
  options_.input.paths.push_back(dir_.Write("3.csv", "id,x,z\n"));
  EXPECT_THAT(ErrorOf(Build(options_)), HasSubstr("3.csv, line 1: the header"));
}

TEST_F(BuildTest, ConvertsADeclaredCharset) {
  Give("k\t\xE9\t\x80\n");
  options_.input.text.charset = "windows-1252";
  Ok(Build(options_));
  EXPECT_EQ(Stored(), "k\ta\tx\t7\tPut\t\\xE2\\x82\\xAC\nk\tb\ty\t7\tPut\t\\xC3\\xA9\n");
}

TEST_F(BuildTest, LosesNothingAtTheEndOfACharsetOrAfterAnErrorInIt) {
  Give("k\t1\tabc");
  options_.input.text.charset = "windows-1258";
  Ok(Build(options_));
  EXPECT_THAT(Stored(), HasSubstr("abc"));
  Give({"k\0\n\0\0\xD8k\0\n\0", 10});
  options_.input.text.charset = "utf-16le";
  options_.input.max_bad = 9;
  EXPECT_THAT(ErrorOf(Build(options_)),
              HasSubstr("in.tsv, line 2: the text is not in the charset"));
}

TEST_F(BuildTest, NeverLoadsAHeaderAsData) {
  options_.input = {.paths = {dir_.Write("in.csv", "id,Name\n1,a\nid,Name\n")}};
  EXPECT_THAT(ErrorOf(Build(options_)), HasSubstr("line 3: this is a header"));
  options_.input.mapping.columns = ":key,d:name";
  EXPECT_THAT(ErrorOf(Build(options_)), HasSubstr("line 1: 'id,Name' looks like a header"));
  options_.input.text.header = false;
  EXPECT_EQ(Ok(Build(options_)).cells, 2);
}

TEST_F(BuildTest, AFailedOrEmptyJobKeepsTheEarlierOutputAndItsRejects) {
  options_.input.max_bad = 1;
  Give("k\t1\t2\nfirst\n");
  Ok(Build(options_));
  for (const char* text : {"second\nk\t1\t2\nk\t1\t3\n", ""}) {
    Give(text);
    EXPECT_FALSE(Build(options_).ok());
    EXPECT_THAT(dir_.Names(), ElementsAre("in.tsv", "out", "out.rejects"));
    EXPECT_EQ(ReadAll(dir_ / "out.rejects"), "first\n");
    EXPECT_THAT(Stored(), HasSubstr("Put\t2"));
  }
}

TEST_F(BuildTest, ReadsBackWhatARawScanPrints) {
  Random random(1);
  const std::string text = TextOf(RandomCells(random, 3000, {.tags = true}));
  options_.input = {.paths = {dir_.Write("in.cells", text)}};
  Ok(Build(options_));
  EXPECT_EQ(Stored(), text);
}

TEST_F(BuildTest, ADryRunFindsConflictsAndWritesNothing) {
  options_.output.dry_run = true;
  Give("k\t1\t2\n");
  EXPECT_EQ(Ok(Build(options_)).cells, 2);
  Give("k\t1\t2\nk\t1\t3\n");
  EXPECT_THAT(ErrorOf(Build(options_)), HasSubstr("--duplicates"));
  EXPECT_THAT(dir_.Names(), ElementsAre("in.tsv"));
}

}  // namespace
}  // namespace hbulk
