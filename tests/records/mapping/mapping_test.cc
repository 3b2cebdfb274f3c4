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
