#include "records/mapping/mapping.h"

#include "tests/support/testing.h"

namespace hbulk {
namespace {

std::string Resolved(const MappingOptions& options, const std::vector<std::string>& names = {}) {
  const Result<Mapping> mapping = Mapping::Resolve(options, SourceFields::Named(names));
  return mapping.ok() ? mapping->Describe() : ErrorOf(mapping);
}

TEST(Mapping, TakesTheWordsOfImportTsvAndOfHive) {
  EXPECT_EQ(Resolved({.columns = "b:x, :key,-,a,:timestamp,a:y:z"}),
            "b:x,HBASE_ROW_KEY,-,a:,HBASE_TS_KEY,a:y:z");
}

TEST(Mapping, NamesColumnsAfterTheHeader) {
  EXPECT_EQ(Resolved({}, {"id", "name"}), "HBASE_ROW_KEY,d:name");
  EXPECT_EQ(Resolved({.family = "f", .key = " ID", .timestamp_field = "at"}, {"name", "Id", "at"}),
            "f:name,HBASE_ROW_KEY,HBASE_TS_KEY");
}

TEST(Mapping, NeedsNoEntryForAFieldThatAnOptionNames) {
  EXPECT_EQ(Resolved({.columns = "d:x", .key = "b"}, {"a", "b"}), "d:x,HBASE_ROW_KEY");
  EXPECT_EQ(Resolved({.columns = "d:x", .key = "a", .timestamp_field = "b"}, {"a", "b", "c"}),
            "HBASE_ROW_KEY,HBASE_TS_KEY,d:x");
}

TEST(Mapping, MatchesASchemaToAHeaderByNameOrElseByPosition) {
  EXPECT_EQ(Resolved({.schema = "b,a"}, {"a", "b"}), "d:a,HBASE_ROW_KEY");
  EXPECT_EQ(Resolved({.columns = ":key,d:x,d:y#b", .schema = "c int"}, {"a", "b", "c"}),
            "HBASE_ROW_KEY,d:x,d:y#b");
  EXPECT_EQ(Resolved({.schema = "x,y"}, {"a", "b"}), "HBASE_ROW_KEY,d:y");
  EXPECT_THAT(Resolved({.schema = "x,y"}, {"a", "b", "c"}), HasSubstr("neither by name nor"));
}

TEST(Mapping, TakesABinaryFormOnlyForATypeThatHasOne) {
  EXPECT_THAT(Resolved({.columns = ":key,d:a#b"}), HasSubstr("give that with --schema"));
  for (const char* schema : {"k,a date", "k,a timestamp"})
    EXPECT_THAT(Resolved({.columns = ":key,d:a#b", .schema = schema}), HasSubstr("no binary form"));
}

TEST(Mapping, TakesUpTo256Families) {
  std::string columns = ":key";
  for (int i = 0; i < 256; ++i) columns += ",f" + std::to_string(i) + ":q";
  EXPECT_EQ(Ok(Mapping::Resolve({.columns = columns}, {})).families.size(), 256U);
  EXPECT_THAT(Resolved({.columns = columns + ",g:q"}), HasSubstr("limit of 256"));
}

TEST(Mapping, SaysWhatIsWrong) {
  EXPECT_THAT(Resolved({.columns = "d:a"}), HasSubstr("no row key"));
  EXPECT_THAT(Resolved({.columns = ":key,:key,d:a"}), HasSubstr("two fields"));
  EXPECT_THAT(Resolved({.columns = ":key"}), HasSubstr("no cells"));
  EXPECT_THAT(Resolved({.columns = ":key,d:a,d:a"}), HasSubstr("fields 2 and 3"));
  EXPECT_THAT(Resolved({.columns = ":key,../up:a"}), HasSubstr("does not allow the family"));
  EXPECT_THAT(Resolved({.columns = ":key,_hidden:a"}), HasSubstr("starts with '_'"));
  EXPECT_THAT(Resolved({.columns = ":key,d:a"}, {"a", "b", "c"}), HasSubstr("header has 3 fields"));
  EXPECT_THAT(Resolved({.key = "nope"}, {"a", "b"}), HasSubstr("matches none"));
  EXPECT_THAT(Resolved({}, {"a;b"}), HasSubstr("--delimiter"));
  EXPECT_THAT(Resolved({}, {"a", ""}), HasSubstr("has no name"));
}

}  // namespace
}  // namespace hbulk
