#include "records/column_batches.h"

#include "tests/records/loading.h"

namespace hbulk {
namespace {

// Returns each column of the one batch as its values' presence, its offsets and its bytes.
std::vector<std::string> ColumnsOfTable(const std::string& fields, std::string_view text,
                                        std::vector<std::string>& rejects) {
  const TempDir dir;
  const std::string path = dir.Write("in", text);
  const InputOptions options{.text = kBarText, .max_bad = 9};
  const auto reject = [&](std::string_view record, std::string_view /*reason*/) {
    rejects.emplace_back(record);
    return Status();
  };
  StringOutput out;
  Ok(WriteColumnBatches({options, {}, kMiB}, {fields}, LocalFiles(), Ok(LocalFiles().Stat(path)),
                        "in", reject, out));
  const auto in = Ok(LocalFiles().OpenStream(dir.Write("batches", out.text)));
  Buffer frame;
  Ok(ReadFrame(*in, frame));
  EXPECT_EQ(frame.view(), "rows");
  std::vector<std::string> columns;
  while (Ok(ReadFrame(*in, frame))) {
    std::string& column = columns.emplace_back();
    for (const char present : frame) column += present != 0 ? 'y' : 'n';
    Ok(ReadFrame(*in, frame));
    for (size_t at = 0; at < frame.size(); at += sizeof(int32_t))
      column += " " + std::to_string(LoadUnaligned<int32_t>(&frame[at]));
    Ok(ReadFrame(*in, frame));
    column += " " + Escape(frame.view());
  }
  return columns;
}

TEST(ColumnBatches, LaysOutScalarsAsArrowDoesAndLeavesOutABadRecord) {
  std::vector<std::string> rejects;
  EXPECT_THAT(ColumnsOfTable("s string,n int,b binary", "a|07|AP8=\nb|x|\n\\N||\\N\n", rejects),
              ElementsAre("yn 0 1 1 a", "yn 0 1 1 7", R"(yn 0 2 2 \x00\xFF)"));
  EXPECT_THAT(rejects, ElementsAre("b|x|"));
}

TEST(ColumnBatches, GivesEachMemberOfACollectionItsOwnColumn) {
  std::vector<std::string> rejects;
  EXPECT_THAT(ColumnsOfTable("a array<int>,m map<string,int>,s struct<x:int,y:int>",
                             "1,\\N|k:2,k:2|3\n\\N||\\N\n", rejects),
              ElementsAre("yn 0 2 2 ", "yn 0 1 1 1", "yy 0 1 1 ", "y 0 1 k", "y 0 1 2", "yn 0 1 2 ",
                          "yn 0 1 1 3", "nn 0 0 0 "));
  EXPECT_TRUE(rejects.empty());
}

}  // namespace
}  // namespace hbulk
