#include "records/mapping/row_key.h"

#include "tests/records/loading.h"

namespace hbulk {
namespace {

MappingOptions KeyedBy(const std::string& key, const std::string& schema = "user,day int,v") {
  return {.schema = schema, .key = key};
}

TEST(RowKey, AppliesEachModifier) {
  ExpectLoads({
      {KeyedBy("user,day"), "ann|042|x", "ann_42/d:v=x"},
      {KeyedBy("user,day:pad=5"), "ann|42|x", "ann_00042/d:v=x"},
      {KeyedBy("user:reverse,day"), "ann|42|x", "nna_42/d:v=x"},
      {KeyedBy("user:reverse,day"), "é|42|x", R"(\xA9\xC3_42/d:v=x)"},
      {KeyedBy("user:md5=4,day"), "ann|42|x", "7e0d_ann_42/d:v=x"},
      {KeyedBy("user:md5=4,day,user"), "ann|42|x", "7e0d_42_ann/d:v=x"},
      {KeyedBy("user,day:binary"), "ann|42|x", R"(ann_\x00\x00\x00*/d:v=x)"},
      {KeyedBy("user,day:reverse:pad=5"), "ann|42|x", "ann_24000/d:v=x"},
      {{.schema = "a,b,v", .key = "b,a", .key_separator = "::"}, "1|2|x", "2::1/d:v=x"},
      {{.schema = "a,v", .key = "a", .keep_key = true}, "1|x", "1/d:a=1 1/d:v=x"},
  });
}

TEST(RowKey, RefusesWhatCannotBeAKey) {
  const std::string longest(kMaxRowSize, 'k');
  ExpectLoads({
      {{.schema = "k,v"}, "|x", "bad: empty"},
      {{.schema = "k,v"}, "\\N|x", "bad: is null"},
      {{.schema = "k,v"}, longest + "|x", longest + "/d:v=x"},
      {{.schema = "k,v"}, longest + "k|x", "bad: row"},
      {KeyedBy("user,day"), "ann||x", "bad: part 'day' is null"},
      {KeyedBy("user:pad=4,day"), "|1|x", "bad: part 'user' is empty"},
      {KeyedBy("user,day:pad=2"), "ann|123|x", "bad: longer than its pad=2"},
      {KeyedBy("user,day:pad=5"), "ann|-1|x", "bad: is negative"},
      {KeyedBy("user:md5=33"), "ann|1|x", "stop: N up to 32"},
      {KeyedBy("user:pad=0"), "ann|1|x", "stop: is not pad=N"},
  });
}

TEST(RowKey, LetsOnlyTheLastPartThatCanHoldTheSeparatorHoldIt) {
  ExpectLoads({
      {KeyedBy("a,b", "a,b,v"), "a|b_c|x", "a_b_c/d:v=x"},
      {KeyedBy("a,b", "a,b,v"), "a_b|c|x", "bad: could collide"},
      {KeyedBy("a,b", "a,b int,v"), "north_yard|7|x", "north_yard_7/d:v=x"},
      {KeyedBy("a,b:pad=2", "a,b,v"), "north_yard|7|x", "north_yard_07/d:v=x"},
      {KeyedBy("a:pad=3,b", "a,b,v"), "a_b|c_d|x", "a_b_c_d/d:v=x"},
      {KeyedBy("a:binary,b", "a tinyint,b,v"), "95|c|x", "__c/d:v=x"},
      {{.schema = "a,b int,v", .key = "a,b", .key_separator = "-"}, "a-|1|x", "bad: could collide"},
      {{.schema = "a,b,v", .key = "a,b", .key_separator = "::"}, "a:|b|x", "bad: could collide"},
      {{.schema = "a,b,v", .key = "a,b", .lenient = true}, "a_b|c|x", "a_b_c/d:v=x"},
  });
}

TEST(RowKey, WithoutASeparatorStopsAtEquallyLongKeysOfDifferentShapes) {
  MappingOptions joined{.schema = "a,b,v", .key = "a,b", .key_separator = ""};
  ExpectLoads({
      {joined, "a|1|x\nbb|1|y", "a1/d:v=x bb1/d:v=y"},
      {joined, "ab|c|x\na|bc|y", "stop: could collide"},
  });
  joined.lenient = true;
  ExpectLoads({{joined, "ab|c|x\na|bc|y", "abc/d:v=x abc/d:v=y"}});
}

TEST(RowKey, ComparesShapesThatOtherProcessesHaveSeen) {
  const auto key_after = [](std::string_view first, std::string_view second) {
    const Mapping mapping =
        Ok(Mapping::Resolve({.schema = "a,b,v", .key = "a,b", .key_separator = ""}, {}));
    Buffer padded;
    padded.Assign(std::string(first) + std::string(second));
    const std::vector fields = {padded.view().substr(0, first.size()),
                                padded.view().substr(first.size())};
    ValueConverter converter(mapping.options, mapping.syntax);
    Buffer row;
    const std::vector encoders(2, converter.EncoderFor(mapping.fields[0], StoredForm::kText));
    Ok(mapping.key.Append(encoders, {.fields = fields}, converter, row));
    return mapping.key;
  };
  const RowKey::Shapes seen = key_after("ab", "c").ShapesSeen();
  EXPECT_TRUE(key_after("xy", "z").AddShapes(seen).ok());
  EXPECT_THAT(ErrorOf(key_after("x", "yz").AddShapes(seen)), HasSubstr("could collide"));
}

// Phoenix's salt is |Arrays.hashCode(key) % buckets|, where Java's bytes have a sign.
TEST(RowKey, PutsPhoenixsSaltBeforeTheWholeKey) {
  ExpectLoads({
      {{.schema = "k,v", .salt = 5}, "a|x", R"(\x03a/d:v=x)"},
      {{.schema = "k,v", .salt = 7}, "é|x", R"(\x02\xC3\xA9/d:v=x)"},
      {{.schema = "a,b,v", .key = "a,b", .salt = 13}, "ann|42|x", R"(\x0Aann_42/d:v=x)"},
      {{.schema = "k,v", .salt = 257}, "a|x", "stop: 1 to 256"},
  });
  EXPECT_THAT(RowKey::SaltSplits(4), ElementsAre("\x01", "\x02", "\x03"));
}

TEST(RowKey, SplitsOnlyKeysThatItCouldHaveMade) {
  struct Case {
    const char* key;
    const char* row;
    const char* parts;
  };
  for (const Case& one : std::initializer_list<Case>{
           {"user,day", "a_b_42", "a_b|42"},
           {"day,user", "42_a_b", "a_b|42"},
           {"user:reverse,day:pad=5", "nna_00042", "ann|00042"},
           {"user:md5=4,day", "7e0d_ann_42", "ann|42"},
           {"user:md5=4,day,user", "7e0d_42_ann", "ann|42"},
           {"user:md5=4,day", "0000_ann_42", "refused"},
           {"user,day:pad=5", "ann_42", "refused"},
           {"user,day", "ann", "refused"},
       }) {
    const Mapping mapping = Ok(Mapping::Resolve(KeyedBy(one.key), {}));
    std::vector<std::string> values(3);
    const bool fits = mapping.key.Split(mapping.fields, one.row, values).ok();
    EXPECT_EQ(fits ? values[0] + "|" + values[1] : "refused", one.parts) << one.key;
  }
}

}  // namespace
}  // namespace hbulk
