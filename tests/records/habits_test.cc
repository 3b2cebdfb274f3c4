#include "records/habits.h"

#include "tests/records/loading.h"

namespace hbulk {
namespace {

// Checks that `load` gives `special` for the tools named in `tools`, and `usual` for the rest and
// for hbulk's own behaviour.
void ExpectHabit(std::string_view tools, MappingOptions options, std::string_view usual,
                 std::string_view special,
                 const std::function<std::string(const MappingOptions&)>& load) {
  for (const auto& [name, manner] :
       {std::pair("own", Manner::kOwn), std::pair("importtsv", Manner::kImportTsv),
        std::pair("hive", Manner::kHive), std::pair("pig", Manner::kPig),
        std::pair("sqoop", Manner::kSqoop)}) {
    SCOPED_TRACE(name);
    options.manner = manner;
    ExpectShown(load(options), tools.contains(name) ? special : usual);
  }
}

struct HabitCase {
  const char* habit;
  const char* tools;
  MappingOptions mapping;
  const char* text;
  const char* usual;
  const char* special;
  TextOptions format = kBarText;
  const char* file_name = "in";
};

void ExpectHabits(std::initializer_list<HabitCase> cases) {
  for (const HabitCase& one : cases) {
    SCOPED_TRACE(one.habit);
    ExpectHabit(one.tools, one.mapping, one.usual, one.special, [&](const MappingOptions& options) {
      return LoadedCells(options, one.text, one.format, one.file_name);
    });
  }
}

constexpr const char* kEveryTool = "importtsv hive pig sqoop";

TEST(Habits, NoToolTidiesItsInputOrAsksAboutIt) {
  const MappingOptions pair{.schema = "k,v"};
  ExpectHabits({
      {"folder_fields", kEveryTool, pair, "r|x", "r/d:dt=1 r/d:v=x", "r/d:v=x", kBarText,
       "dt=1/in"},
      {"skip_blank_records", kEveryTool, pair, "r|x\n | ", "r/d:v=x", "r/d:v=x  /d:v= "},
      {"allow_closing_delimiter", kEveryTool, pair, "r|x|", "r/d:v=x", "bad: expected 2 fields"},
      {"allow_short_records",
       kEveryTool,
       {.columns = ":key,d:a,d:b"},
       "r|x",
       "bad: expected 3 fields",
       "r/d:a=x"},
      {"ask_about_quotes", kEveryTool, pair, "r\t\"x\"", "stop: --quote", "r/d:v=\"x\"", {}},
      {"ask_about_header",
       kEveryTool,
       pair,
       "id\tage\nr\t1\ns\t2",
       "stop: looks like a header",
       "id/d:v=age r/d:v=1 s/d:v=2",
       {}},
      {"ask_for_null",
       kEveryTool,
       {.columns = ":key,d:v", .null_deletes = true},
       "r\tx",
       "stop: which text is null",
       "r/d:v=x",
       {}},
      {"ask_for_unit",
       kEveryTool,
       {.columns = ":key,d:v,:timestamp"},
       "r|x|1700000000",
       "stop: looks like seconds",
       "r/d:v=x@1700000000"},
  });
}

TEST(Habits, ToolsDifferInShortRecordsNullsAndTimestamps) {
  const MappingOptions timed{.columns = ":key,d:v,:timestamp"};
  ExpectHabits({
      {"require_delimiter",
       "importtsv",
       {.columns = ":key,d:v", .lenient = true},
       "r|x\ns",
       "r/d:v=x",
       "bad: importtsv.separator"},
      {"missing_is_empty",
       "pig",
       {.schema = "k,a,b", .lenient = true},
       "r|x",
       "r/d:a=x",
       "r/d:a=x r/d:b="},
      {"null_is_empty_cell", "pig", {.schema = "k,v int"}, "r|", "", "r/d:v="},
      {"null_is_empty_cell",
       "pig",
       {.columns = ":key,-,d:{n}", .schema = "k,n,v"},
       "r|q|\\N",
       "",
       "r/d:q="},
      {"trim_timestamp_field", "importtsv", timed, "r|x| 7", "r/d:v=x@7",
       "bad: not a whole number"},
      {"negative_timestamp_is_jobs", "hive", timed, "r|x|-1", "bad: timestamp", "r/d:v=x"},
      {"compare_key_shapes",
       "sqoop",
       {.schema = "a,b,v", .key = "a,b"},
       "a_b|c|x",
       "bad: could collide",
       "a_b_c/d:v=x"},
      {"compare_key_shapes",
       "sqoop",
       {.schema = "a,b,v", .key = "a,b"},
       "a_b|c|x\nx|y_z|x",
       "bad: could collide",
       "stop: could collide"},
  });
}

TEST(Habits, ToolsDifferInScalars) {
  const char* const unfit = "bad: does not fit";
  ExpectHabits({
      {"trim_numbers", "hive", {.schema = "k,v int"}, "r| 7", "r/d:v=7", unfit},
      {"trim_numbers", "hive", {.schema = "k,v date"}, "r|2024-05-07 ", "r/d:v=2024-05-07", unfit},
      {"every tool trims floats", "", {.schema = "k,v float"}, "r| 7", "r/d:v=7.0", ""},
      {"trim_booleans", "hive pig", {.schema = "k,v boolean"}, "r| true", "r/d:v=true", unfit},
      {"java_integers", "pig", {.schema = "k,v bigint"}, "r|7L", unfit, "r/d:v=7"},
      {"java_integers", "pig", {.schema = "k,v int"}, "r|7e2", unfit, "r/d:v=700"},
      {"java_floats", "hive pig", {.schema = "k,v float"}, "r|1.5f", unfit, "r/d:v=1.5"},
      {"allow_t_in_time",
       "hive",
       {.schema = "k,v timestamp"},
       "r|2024-05-07T09:30:00.5",
       "r/d:v=2024-05-07 09:30:00.5",
       unfit},
      {"always_fraction",
       "sqoop",
       {.schema = "k,v timestamp"},
       "r|2024-05-07 09:30:00",
       "r/d:v=2024-05-07 09:30:00",
       "r/d:v=2024-05-07 09:30:00.0"},
      {"allow_non_base64",
       "hive",
       {.columns = ":key,d:v#b", .schema = "k,v binary"},
       "r|a?",
       unfit,
       "r/d:v=a?"},
      {"bytes_as_hex", "sqoop", {.schema = "k,v binary"}, "r|AasQ", "r/d:v=AasQ", "r/d:v=01 ab 10"},
      {"true_byte",
       "pig",
       {.columns = ":key,d:v#b", .schema = "k,v boolean"},
       "r|true",
       R"(r/d:v=\x01)",
       R"(r/d:v=\xFF)"},
  });
}

TEST(Habits, ToolsDifferInMaps) {
  ExpectHabits({
      {"maps_in_brackets",
       "pig",
       {.columns = ":key,d:", .schema = "k,m map<string,int>"},
       "r|[a#1,b#2]",
       "bad: lacks a key or a value",
       "r/d:a=1 r/d:b=2"},
      {"unique_map_keys",
       "hive",
       {.schema = "k,m map<string,int>", .stored_delimiters = "&=", .lenient = true},
       R"({"k":"r","m":{"a":1,"a":2}})",
       "r/d:m=a=1&a=2",
       "r/d:m=a=1",
       kJsonText},
      {"last_entry_wins",
       "pig",
       {.columns = ":key,d:", .schema = "k,m map<string,int>", .lenient = true},
       R"({"k":"r","m":{"a":1,"a":2}})",
       "r/d:a=1",
       "r/d:a=2",
       kJsonText},
  });
}

// The switch takes effect in the databases' clients, which need a server.
TEST(Habits, OnlySqoopReadsLikeJdbc) {
  ExpectHabit("sqoop", {}, "native", "JDBC", [](const MappingOptions& options) {
    return HabitsOf(options).like_jdbc ? "JDBC" : "native";
  });
}

TEST(Habits, OnlyImportTsvsCuresNameImportTsv) {
  ExpectHabit("importtsv", {}, "stop: To set bad records aside", "stop: as ImportTsv does",
              [](const MappingOptions& options) {
                return "stop: " + ErrorOf(TooManyBadRecords(InputError("x"), {.mapping = options}));
              });
}

}  // namespace
}  // namespace hbulk
