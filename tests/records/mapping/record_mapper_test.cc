#include "records/mapping/record_mapper.h"

#include "tests/records/loading.h"

namespace hbulk {
namespace {

TEST(RecordMapper, SendsEachFieldToItsColumn) {
  ExpectLoads({
      {{.schema = "k,b,a", .family = "f"}, "r|007| x", "r/f:a= x r/f:b=007"},
      {{.columns = "e:x,-,:key,d"}, "1|2|r|3", "r/d:=3 r/e:x=1"},
      {{.columns = R"(:key,d:a\x2Cb\x23)"}, "r|1", "r/d:a,b#=1"},
      {{.schema = "k,a,b"}, "r||\\N", "r/d:a="},
      {{.schema = "k,a,b", .skip_empty = true}, "r||1", "r/d:b=1"},
      {{.schema = "k,a,b"}, "r|1", "bad: expected 3 fields"},
      {{.schema = "k,a"}, "r|1|2", "bad: expected 2 fields"},
      {{.schema = "k,a,b", .lenient = true}, "r|1\ns|1|2|3", "r/d:a=1 s/d:a=1 s/d:b=2"},
  });
}

TEST(RecordMapper, TakesQualifiersFromAFieldOrAMap) {
  const MappingOptions named{.columns = ":key,-,d:<{day}>", .schema = "user,day int,clicks"};
  const MappingOptions map{.columns = ":key,d:", .schema = "k,m map<string,int>"};
  ExpectLoads({
      {named, "ann|07|3", "ann/d:<7>=3"},
      {named, "ann|7|\\N", ""},
      {named, "ann|\\N|3", "bad: names its column is null"},
      {map, "r|b:02,a:1,c:\\N", "r/d:a=1 r/d:b=2"},
      {map, "r|a:1,a:01", "r/d:a=1"},
      {map, "r|a:1,a:2", "bad: both '1' and '2'"},
      {map, "r|a", "bad: lacks a key or a value"},
      {{.columns = ":key,d:#b:s", .schema = "k,m map<tinyint,int>"}, "r|1:2", R"(r/d:\x01=2)"},
      {{.columns = ":key,d:#s:b", .schema = "k,m map<int,tinyint>"}, "r|1:2", R"(r/d:1=\x02)"},
      {{.columns = ":key,d:a,d:", .schema = "k,a,m map<string,string>"}, "r|1|a:2", "bad: both"},
  });
}

MappingOptions TimedIn(TimeUnit unit, const std::string& type = "") {
  return {.schema = "k,v,at " + type, .timestamp_field = "at", .timestamp_unit = unit};
}

TEST(RecordMapper, ReadsTimestampsInTheirUnit) {
  using enum TimeUnit;
  ExpectLoads({
      {TimedIn(kMillis), "r|x|1700000000", "r/d:v=x@1700000000"},
      {TimedIn(kSeconds), "r|x|1700000000", "r/d:v=x@1700000000000"},
      {TimedIn(kSeconds), "r|x|1.5", "r/d:v=x@1500"},
      {TimedIn(kMicros), "r|x|1999", "r/d:v=x@1"},
      {TimedIn(kIso), "r|x|1970-01-02T00:00:01.25", "r/d:v=x@86401250"},
      {TimedIn(kIso), "r|x|1970-01-01T02:00:00+01:30", "r/d:v=x@1800000"},
      {TimedIn(kIso), "r|x|2000-03-01T00:00:00Z", "r/d:v=x@951868800000"},
      {TimedIn(kUnstated, "date"), "r|x|1970-01-03", "r/d:v=x@172800000"},
      {TimedIn(kUnstated, "timestamp"), "r|x|1970-01-01 00:01:00", "r/d:v=x@60000"},
      {TimedIn(kIso), "r|x|2023-02-29", "bad: not in ISO 8601"},
      {TimedIn(kMillis), "r|x|1.5", "bad: whole number of milliseconds"},
      {TimedIn(kMillis), "r|x|", "bad: whole number of milliseconds"},
      {TimedIn(kSeconds), "r|x|9223372036854776", "bad: whole number of seconds"},
  });
}

TEST(RecordMapper, AsksForTheUnitOfATimestampOfNineOrTenDigits) {
  const MappingOptions unstated = TimedIn(TimeUnit::kUnstated);
  ExpectLoads({
      {unstated, "r|x|99999999", "r/d:v=x@99999999"},
      {unstated, "r|x|100000000", "stop: looks like seconds"},
      {unstated, "r|x|9999999999", "stop: looks like seconds"},
      {unstated, "r|x|10000000000", "r/d:v=x@10000000000"},
  });
}

TEST(TimestampRule, RefusesTimesThatAreAheadOrHaveExpired) {
  const TimestampRule rule{.latest_allowed = 900, .expired_before = {{"", 100}, {"short", 500}}};
  EXPECT_EQ(rule.EarliestFor("other"), 100);
  EXPECT_EQ(rule.EarliestFor("short"), 500);
  EXPECT_TRUE(rule.Check(500, 500).ok());
  EXPECT_TRUE(rule.Check(900, 500).ok());
  EXPECT_THAT(ErrorOf(rule.Check(499, 500)), HasSubstr("older than the family's TTL"));
  EXPECT_THAT(ErrorOf(rule.Check(901, 500)), HasSubstr("more than a day ahead"));
}

TEST(RecordMapper, ReadsTtlsInTheirUnit) {
  const MappingOptions field{.schema = "k,v,ttl", .ttl_field = "ttl"};
  ExpectLoads({
      {field, "r|x|60", "r/d:v=x+60000"},
      {field, "r|x|", "r/d:v=x"},
      {field, "r|x|0", "bad: positive number"},
      {{.columns = ":key,d:v,HBASE_CELL_TTL"}, "r|x|60", "r/d:v=x+60"},
      {{.columns = ":key,d:v,HBASE_CELL_TTL", .ttl_unit = TimeUnit::kMicros},
       "r|x|6000",
       "r/d:v=x+6"},
  });
}

TEST(RecordMapper, DeletesARowWithAMarkerInEachFamily) {
  const MappingOptions options{
      .columns = ":key,d:a,e:b", .schema = "k,a,b,op", .delete_field = "op"};
  for (const std::string word : {"1", "TRUE", "t", "yes", "y", "D", "delete", "deleted"})
    EXPECT_EQ(LoadedCells(options, "r|1|2|" + word), "r/d:(DeleteFamily) r/e:(DeleteFamily)");
  for (const std::string word :
       {"\\N", "", "0", "false", "f", "no", "N", "i", "insert", "u", "update"})
    EXPECT_EQ(LoadedCells(options, "r|1|2|" + word), "r/d:a=1 r/e:b=2");
  ExpectLoads({{options, "r|1|2|maybe", "bad: whether the row is deleted"}});
}

TEST(RecordMapper, DeletesTheColumnOfANullWhenAsked) {
  const MappingOptions map{
      .columns = ":key,d:", .schema = "k,m map<string,int>", .null_deletes = true};
  ExpectLoads({
      {{.schema = "k,a,b", .null_deletes = true}, "r|\\N|", "r/d:a(DeleteColumn) r/d:b="},
      {{.schema = "k,a int", .null_deletes = true, .lenient = true}, "r|x", "r/d:a(DeleteColumn)"},
      {map, "r|a:\\N,b:1", "r/d:a(DeleteColumn) r/d:b=1"},
      {map, "r|\\N", ""},
  });
}

}  // namespace
}  // namespace hbulk
