#include "hbulk/hfile_reader.h"

#include <algorithm>

#include "hfile/verifier.h"
#include "tests/support/cells.h"

namespace hbulk {
namespace {

class FileTest : public testing::TestWithParam<int> {
 protected:
  // Between them, the parameters pair every codec with every encoding, and vary the rest.
  static HFileWriter::Options OptionsFor(int n) {
    using enum Encoding;
    constexpr std::array kEncodings = {kNone, kPrefix, kDiff, kFastDiff, kRowIndexV1};
    return {.file = {.compression = static_cast<Compression>(n % 6),
                     .encoding = kEncodings[n % 5],
                     .bloom = {static_cast<Bloom::Kind>(n % 4), 3},
                     .block_size = 150,
                     .index_block_size = 200},
            .layout = {n % 7 < 3, n % 3 == 0}};
  }

  TempDir dir_;
};

TEST_P(FileTest, GivesBackItsCellsByScanAndBySeek) {
  Random random(GetParam());
  const HFileWriter::Options options = OptionsFor(GetParam());
  const std::vector<TestCell> cells = RandomCells(random, 700, options.layout);
  WriteHFile(dir_ / "file", cells, options);
  EXPECT_EQ(ReadHFile(dir_ / "file"), cells);

  const auto file = Ok(OpenHFile::Open(MemoryFile(ReadAll(dir_ / "file"))));
  EXPECT_GE(file->trailer().index_levels, 3);
  Ok(VerifyFile(*file, 2));

  HFileReader reader = Ok(HFileReader::Open(dir_ / "file"));
  for (const TestCell& cell : cells) ASSERT_TRUE(Ok(reader.MayContainRow(cell.row))) << cell;
  for (const TestCell& target : RandomCells(random, 200)) {
    const auto expected = std::ranges::partition_point(cells, [&](const TestCell& cell) {
      return std::is_lt(CompareKeys(cell.view(), target.view()));
    });
    Ok(reader.Seek(target.view()));
    ASSERT_EQ(reader.done(), expected == cells.end());
    if (!reader.done()) {
      ASSERT_EQ(TestCell::Of(reader.cell()), *expected);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Settings, FileTest, testing::Range(0, 30));

TEST(Reader, ABloomFilterRulesOutNearlyAllAbsentRows) {
  const TempDir dir;
  std::vector<TestCell> cells(3000);
  for (size_t i = 0; i < cells.size(); ++i) cells[i] = {StrFormat("{:06}", 2 * i), "f"};
  WriteHFile(dir / "file", cells);
  HFileReader reader = Ok(HFileReader::Open(dir / "file"));
  int admitted = 0;
  for (size_t i = 0; i < cells.size(); ++i) {
    admitted += Ok(reader.MayContainRow(StrFormat("{:06}", 2 * i + 1))) ? 1 : 0;
  }
  EXPECT_LT(admitted, 45);
}

TEST(Reader, OpensAFileWithoutCells) {
  const TempDir dir;
  WriteHFile(dir / "file", {});
  EXPECT_THAT(ReadHFile(dir / "file"), IsEmpty());
}

TEST(Reader, NamesWhatItCannotRead) {
  const auto error_with = [](const auto& change) {
    std::string bytes = Trailer().Encode();
    change(bytes);
    return ErrorOf(OpenHFile::Open(MemoryFile(bytes)));
  };
  // The codec is the last field of the protobuf.
  const auto last_field = [](std::string& bytes) { return &bytes[8 + bytes[8] - 1]; };
  EXPECT_THAT(error_with([](std::string& bytes) { bytes.back() = 2; }), HasSubstr("HFile v2"));
  EXPECT_THAT(error_with([](std::string& bytes) { bytes = "id,name\n"; }),
              HasSubstr("no HFile trailer"));
  for (const auto& [code, name] :
       {std::pair(0, "LZO"), std::pair(5, "BZIP2"), std::pair(8, "BROTLI")}) {
    const auto byte = static_cast<char>(code);
    EXPECT_THAT(error_with([&](std::string& bytes) { last_field(bytes)[1] = byte; }),
                HasSubstr(name));
  }
  EXPECT_THAT(error_with([&](std::string& bytes) {
                PutBig<uint16_t>(last_field(bytes), (13 << 3 | 2) << 8);
              }),
              HasSubstr("encrypted"));
}

}  // namespace
}  // namespace hbulk
