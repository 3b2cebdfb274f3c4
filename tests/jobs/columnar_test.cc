// Runs Arrow's module under the sanitizers. tests/cli checks its values against other programs'.
#include "base/format.h"
#include "hbulk/build.h"
#include "tests/support/cells.h"

namespace hbulk {
namespace {

class ColumnarTest : public testing::TestWithParam<TextFormat> {
 protected:
  Result<BuildSummary> BuildFrom(const std::string& input, const std::string& output) {
    BuildOptions options;
    options.input = {.paths = {input}, .mapping = mapping_};
    options.policy.timestamp = 7;
    options.output = {.directory = dir_ / output, .resources = {.threads = 4}};
    return Build(options);
  }

  std::string Export(ScanFormat format) {
    Ok(ScanToFile({.paths = {dir_ / "first"},
                   .raw = format == ScanFormat::kCellRows,
                   .format = format,
                   .text = {.format = GetParam()},
                   .mapping = mapping_},
                  dir_ / "export"));
    return dir_ / "export";
  }

  TempDir dir_;
  MappingOptions mapping_;
};

TEST_P(ColumnarTest, RecordsComeBackAsTheSameFiles) {
  mapping_.schema =
      "id string, n int, price decimal(9,2), at timestamp, parts array<double>, note string";
  Random random(1);
  std::string text;
  // The file is large enough to be divided into lanes.
  for (int i = 0; i < 12000; ++i) {
    text += StrFormat("k{}\t{}\t{}.{:02}\t2024-05-17 09:30:{:02}.5\t1.5\x02{}.0\t{}\n", i, i - 9,
                      random.Below(9999), i % 100, i % 60, i,
                      random.Text(400, "0123456789abcdefghijklmnopqrstuvwxyz"));
  }
  const BuildSummary first = Ok(BuildFrom(dir_.Write("in.tsv", text), "first"));
  EXPECT_TRUE(Ok(BuildFrom(Export(ScanFormat::kRecords), "second")).files == first.files);
}

TEST_P(ColumnarTest, CellsOfEveryKindComeBackAndACutFileIsRefused) {
  Random random(2);
  const std::string cells = TextOf(RandomCells(random, 500, {.tags = true}));
  const BuildSummary first = Ok(BuildFrom(dir_.Write("in.cells", cells), "first"));
  const std::string path = Export(ScanFormat::kCellRows);
  EXPECT_TRUE(Ok(BuildFrom(path, "second")).files == first.files);
  const std::string whole = ReadAll(path);
  for (const size_t missing : {size_t{1}, size_t{8}, whole.size() / 2}) {
    const std::string cut = dir_.Write("cut", whole.substr(0, whole.size() - missing));
    EXPECT_THAT(ErrorOf(BuildFrom(cut, "third")), HasSubstr(cut + " is cut short or damaged"));
  }
}

INSTANTIATE_TEST_SUITE_P(Formats, ColumnarTest,
                         testing::Values(TextFormat::kParquet, TextFormat::kOrc, TextFormat::kArrow,
                                         TextFormat::kArrowStream));

}  // namespace
}  // namespace hbulk
