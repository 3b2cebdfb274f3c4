// Each kind of source and mapping through a whole build and back, for the sanitizers to watch.

#include "hbulk/build.h"
#include "tests/support/cells.h"

namespace hbulk {
namespace {

class MappedRecords : public testing::Test {
 protected:
  std::string RoundTrip(std::string_view name, std::string_view text, TextFormat format) {
    options_.input.paths = {dir_.Write(name, text)};
    options_.policy.timestamp = 7;
    options_.output = {.directory = dir_ / "out", .overwrite = true, .resources = {32 << 20, 2}};
    Ok(Build(options_));
    return ScanText({.paths = {dir_ / "out"},
                     .format = ScanFormat::kRecords,
                     .text = {.format = format},
                     .mapping = options_.input.mapping});
  }

  TempDir dir_;
  BuildOptions options_;
};

TEST_F(MappedRecords, NestedJsonComesBackAsItWent) {
  options_.input.mapping = {.columns = "m:#s:b,d:list,d:pair",
                            .schema =
                                "id int, day string, tags map<string,int>, list array<string>, "
                                "pair struct<a:double,b:boolean>",
                            .key = "id:binary:md5=2,day:reverse",
                            .salt = 4};
  const std::string line =
      R"({"id":-5,"day":"mon","tags":{"a":1,"b\n":2},"list":["x\"",null],"pair":{"a":1.5,"b":true}})"
      "\n";
  EXPECT_EQ(RoundTrip("in.jsonl", line, TextFormat::kJsonLines), line);
}

TEST_F(MappedRecords, AWideRowLargerThanABatchSettlesItsDeletes) {
  options_.input.mapping = {
      .columns = ":key,-,d:{name},-", .schema = "id, name, value, gone", .delete_field = "gone"};
  options_.policy.duplicates = Duplicates::kLast;
  std::string kept;
  std::string text;
  for (int i = 0; i < 12000; ++i) {
    const std::string line = StrFormat("row,{:05},{},\n", i, std::string(40, 'v'));
    text += i == 11990 ? "row,,,true\n" : line;
    if (i > 11990) kept += line;
  }
  EXPECT_EQ(RoundTrip("in.csv", text, TextFormat::kCsv), kept);
}

}  // namespace
}  // namespace hbulk
