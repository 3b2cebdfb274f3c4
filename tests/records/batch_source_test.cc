#include "records/batch_source.h"

#include "tests/records/loading.h"

namespace hbulk {
namespace {

TEST(BatchSource, TellsNullsFromEmptyValuesAndRestoresTheMark) {
  EXPECT_EQ(LoadedFrames({}, "k,a,b", {"r^,^N^,^,s^,x^Ey\n^,^N^,", "t^,1^,2^,"}),
            R"(r/d:b= s/d:a=x\x01y\x0A t/d:a=1 t/d:b=2)");
  EXPECT_EQ(LoadedFrames({}, "k,a", {"^,^,"}).substr(0, 4), "bad:");
}

TEST(BatchSource, StoresBytesAndEscapedCollections) {
  EXPECT_EQ(LoadedFrames({.columns = ":key,d:n#b,d:raw#b,e:"},
                         "k,n smallint,raw binary,m map<string,string>",
                         {"r^,-2^,\xFF^,a\x03\\\x02\x02q\x03\\N^,"}),
            R"(r/d:n=\xFF\xFE r/d:raw=\xFF r/e:a=\x02)");
}

TEST(BatchSource, NamesTheRowOfABadValueAcrossFrames) {
  ExpectShown(LoadedFrames({.schema = "v int"}, "k,v", {"r^,1^,s^,2^,", "t^,x^,"}),
              "bad: rows, row 3: field 'v'");
}

TEST(BatchSource, StopsAtADamagedFrame) {
  for (const char* frame : {"r^,1", "r^,1^,s^,", "r^,1^,x^E", "r^^,1^,"})
    ExpectShown(LoadedFrames({}, "k,v", {frame}), "stop: a batch of rows is damaged");
}

TEST(BatchSource, KeepsTheExtraFrameOfTheLatestBatch) {
  BatchExtra extra;
  EXPECT_EQ(
      LoadedFrames({}, "k,v", {"r^,1^,s^,2^,", "1111111122222222", "t^,3^,", "33333333"}, &extra),
      "r/d:v=1 s/d:v=2 t/d:v=3");
  EXPECT_EQ(extra.first_row, 2U);
  EXPECT_EQ(extra.bytes.view(), "33333333");
  BatchExtra short_extra;
  ExpectShown(LoadedFrames({}, "k,v", {"r^,1^,s^,2^,", "11111111"}, &short_extra), "stop: damaged");
}

TEST(BatchSource, GivesItsMappingWithoutRows) {
  const InputOptions options{.mapping = {.delete_field = "gone"}};
  const Mapping mapping = Ok(MappingOfBatches({options, {}, kMiB, {"e"}}, "k,v int,gone boolean"));
  EXPECT_EQ(mapping.Describe(), "HBASE_ROW_KEY,d:v,-");
  EXPECT_THAT(mapping.families, ElementsAre("d", "e"));
}

}  // namespace
}  // namespace hbulk
