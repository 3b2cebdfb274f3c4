#include "records/text/json_fields.h"

#include "tests/records/loading.h"

namespace hbulk {
namespace {

TEST(JsonFields, StoresEveryMemberAsWrittenWithoutASchema) {
  ExpectLoads(
      {
          {{},
           R"({"id":"r","s":"\u00e9\n","n":1.50e0,"b":true,"z":null})",
           R"(r/d:b=true r/d:n=1.50e0 r/d:s=\xC3\xA9\x0A)"},
          {{}, R"({"id":1,"o":{"a": [1, 2]} })", R"(1/d:o={"a": [1, 2]})"},
          {{}, "{\"id\":1,\"a\":1}\n{\"A\":2,\"id\":2}", "1/d:a=1 2/d:A=2"},
          {{.columns = ":key,f:"}, R"({"id":1,"o":{"b":2,"a":"x"}})", "1/f:a=x 1/f:b=2"},
      },
      kJsonText);
}

TEST(JsonFields, MatchesMembersToASchemaByName) {
  ExpectLoads(
      {
          {{.schema = "id,a int,b"}, R"({"A":"07","ID":"r"})", "r/d:a=7"},
          {{.schema = "id,a"}, R"({"id":1,"a":2,"c":3})", "bad: 'c' is not among the names"},
          {{.schema = "id,a", .lenient = true}, R"({"id":1,"a":2,"c":3})", "1/d:a=2"},
          {{.schema = "id,a"}, R"({"id":1,"a":2,"a":3})", "bad: two members"},
          {{.schema = "id,a,b", .null_deletes = true},
           R"({"id":1,"a":null})",
           "1/d:a(DeleteColumn)"},
      },
      kJsonText);
}

TEST(JsonFields, ReadsArraysAndObjectsAsCollections) {
  const MappingOptions array{.schema = "id,a array<string>"};
  ExpectLoads(
      {
          {array, R"({"id":1,"a":["x\\",null]})", R"(1/d:a=x\x5C\x02\x5CN)"},
          {array, R"({"id":1,"a":[]})", "1/d:a="},
          {array, R"({"id":1,"a":[""]})", "bad: one empty member"},
          {array, R"({"id":1,"a":["\\N"]})", "bad: stored as null"},
          {array, R"({"id":1,"a":["\u0002"]})", "bad: divides the stored members"},
          {array, R"({"id":1,"a":{}})", "bad: does not fit the type"},
          {array, R"({"id":1,"a":["x",]})", "bad: not one JSON object"},
          {{.schema = "id,a array<array<int>>"}, R"({"id":1,"a":[[]]})", "bad: one empty member"},
          {{.schema = "id,s struct<a:int,b:int>"},
           R"({"id":1,"s":{"b":2}})",
           R"(1/d:s=\x5CN\x022)"},
          {{.schema = "id,s struct<a:int>"}, R"({"id":1,"s":{"a":null,"a":1}})", "bad: twice"},
          {{.schema = "id,m map<string,int>"}, R"({"id":1,"m":{"a":null}})", R"(1/d:m=a\x03\x5CN)"},
          {{.columns = ":key,d:", .schema = "id,m map<string,string>"},
           R"({"id":1,"m":{"a":"\\N","b":null}})",
           R"(1/d:a=\x5CN)"},
          {{.schema = "id,s struct<a:int,b:int>"},
           R"({"id":1,"s":{"b":2,"a":1}})",
           R"(1/d:s=1\x022)"},
          {{.columns = ":key,d:", .schema = "id,m map<string,array<int>>"},
           R"({"id":1,"m":{"q":[1,2]}})",
           R"(1/d:q=1\x042)"},
      },
      kJsonText);
}

TEST(JsonFields, RefusesALineThatIsNotOneObject) {
  const MappingOptions options{.schema = "id,a"};
  const auto nested = [](size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  ExpectLoads(
      {
          {options, R"([{"id":1}])", "bad: not one JSON object"},
          {options, R"({"id":1,"a":2)", "bad: not one JSON object"},
          {options, R"({"id":1,"a":01})", "bad: not one JSON object"},
          {options, R"({"id":1,"a":[tru]})", "bad: not one JSON object"},
          {options, R"({"id":1}{"id":2})", "bad: more after the JSON object"},
          {options, R"({"id":1,"a":)" + nested(64) + "}", "1/d:a=" + nested(64)},
          {options, R"({"id":1,"a":)" + nested(65) + "}", "bad: not one JSON object"},
      },
      kJsonText);
}

TEST(JsonFields, AsksIfTheFirstMemberMayNotBeTheKey) {
  ExpectLoads(
      {
          {{}, "{\"n\":1,\"a\":1}\n{\"n\":2,\"a\":1}", "1/d:a=1 2/d:a=1"},
          {{}, "{\"n\":1,\"a\":1}\n{\"n\":1,\"a\":2}", "stop: several objects have '1'"},
          {{}, "{\"_id\":1,\"a\":1}\n{\"_id\":1,\"b\":2}", "1/d:a=1 1/d:b=2"},
          {{}, R"({"n":1,"rowkey":2})", "stop: there is also 'rowkey'"},
          {{.key = "n"}, R"({"n":1,"rowkey":2})", "1/d:rowkey=2"},
      },
      kJsonText);
}

}  // namespace
}  // namespace hbulk
