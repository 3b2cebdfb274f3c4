#include "records/text/record_printer.h"

#include "tests/records/loading.h"

namespace hbulk {
namespace {

// Loads bar-separated text with `loaded`, and exports the cells with `printed`.
std::string Exported(const MappingOptions& loaded, std::string_view text,
                     const MappingOptions& printed, const TextOptions& format) {
  const auto assembler = Ok(RowAssembler::Create(printed, format.format == TextFormat::kJsonLines));
  RecordPrinter printer = Ok(RecordPrinter::Create(assembler->mapping(), format));
  Buffer out;
  const RowSink sink = printer.SinkTo(out);
  Status status;
  Ok(LoadText({.text = kBarText, .mapping = loaded}, text, [&](const Cell& cell) {
    if (status.ok()) status = assembler->Add(cell, sink);
  }));
  if (status.ok()) status = assembler->Finish(sink);
  return status.ok() ? std::string(out.view()) : "stop: " + ErrorOf(status);
}

TEST(RecordPrinter, PrintsRecordsThatLoadBackToTheSameCells) {
  const TextOptions csv{.format = TextFormat::kCsv, .header = false, .null = ""};
  const TextOptions escaped{.format = TextFormat::kTsv, .escape = '\\', .header = false};
  const MappingOptions map{.columns = ":key,d:", .schema = "k,m map<string,int>"};
  struct Case {
    MappingOptions mapping;
    const char* text;
    const TextOptions& format;
    const char* printed;
  };
  for (const Case& one : std::initializer_list<Case>{
           {{.schema = "k,a,b,c"}, "r||\\N|x,\"y\"", csv, "r,\"\",,\"x,\"\"y\"\"\"\n"},
           {{.schema = "k,a"}, "r|x\ty\\", escaped, "r\tx\\\ty\\\\\n"},
           {{.schema = "u,n int,v", .key = "u,n:pad=5", .salt = 8}, "a_b|42|x", csv, "a_b,42,x\n"},
           {{.schema = "u,v", .key = "u:pad=3"}, "a|x", csv, "00a,x\n"},
           {{.columns = ":key,-,d:{n}", .schema = "k,n,v"}, "r|1|x\nr|2|y", csv, "r,1,x\nr,2,y\n"},
           {{.schema = "k,v,at", .timestamp_field = "at", .timestamp_unit = TimeUnit::kSeconds},
            "r|x|1.5",
            csv,
            "r,x,1.500\n"},
           {{.schema = "k,v,at", .timestamp_field = "at", .timestamp_unit = TimeUnit::kIso},
            "r|x|1970-01-01T02:00+01",
            csv,
            "r,x,1970-01-01T01:00:00Z\n"},
           {{.schema = "k,v,at date", .timestamp_field = "at"},
            "r|x|2024-5-7",
            csv,
            "r,x,2024-05-07\n"},
           {map, "r|a:1,b:2", kBarText, "r|a:1,b:2\n"},
           {map, "r|a:1,b:2", kJsonText, "{\"k\":\"r\",\"m\":{\"a\":1,\"b\":2}}\n"},
           {{.schema = "k,a array<int>,s struct<x:string,y:boolean>,m map<int,date>"},
            "r|1,\\N|\"|7:2024-05-07",
            kJsonText,
            R"({"k":"r","a":[1,null],"s":{"x":"\"","y":null},"m":{"7":"2024-05-07"}})"
            "\n"},
       }) {
    EXPECT_EQ(Exported(one.mapping, one.text, one.mapping, one.format), one.printed);
    EXPECT_EQ(LoadedCells(one.mapping, one.printed, one.format),
              LoadedCells(one.mapping, one.text));
  }
}

TEST(RecordPrinter, StopsAtARecordThatWouldNotLoadBack) {
  const MappingOptions plain{.schema = "k,a,b"};
  const MappingOptions binary{.columns = ":key,d:a#b,d:b", .schema = "k,a int,b"};
  ExpectShown(Exported(plain, "r|\\N|x", plain, {}), "stop: give --null '\\N'");
  ExpectShown(Exported(plain, "r|\t|x", plain, {}), "stop: --escape");
  ExpectShown(Exported(binary, "r|1|x", plain, {}), "stop: mark the column #b");
  ExpectShown(Exported(plain, "r|1|x", binary, {}), "stop: does not fit the type int");
  EXPECT_EQ(Exported(plain, "r|x|\\N", {.schema = "k,a int,b", .lenient = true}, {}), "r\t\t\n");
}

TEST(Habits, HivePrintsCollectionsAsJsonAndStringsWithAnyBytes) {
  const MappingOptions array{.schema = "k,a array<int>"};
  EXPECT_EQ(Exported(array, "r|1,2", array, kBarText), "r|1,2\n");
  EXPECT_EQ(Exported(array, "r|1,2", {.schema = array.schema, .manner = Manner::kHive}, kBarText),
            "r|[1,2]\n");
  const MappingOptions byte{.columns = ":key,d:a#b", .schema = "k,a tinyint"};
  ExpectShown(Exported(byte, "r|-1", {.schema = "k,a"}, kBarText), "stop: is not text");
  EXPECT_EQ(Exported(byte, "r|-1", {.schema = "k,a", .manner = Manner::kHive}, kBarText),
            "r|\xFF\n");
}

}  // namespace
}  // namespace hbulk
