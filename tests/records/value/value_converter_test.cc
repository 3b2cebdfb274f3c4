#include "records/value/value_converter.h"

#include "records/text/value_printer.h"
#include "records/value/value_decoder.h"
#include "tests/records/loading.h"

namespace hbulk {
namespace {

Type TypeOfValue(const char* name) { return Ok(ParseSchema(std::string("x ") + name))[0]; }

// Returns the stored bytes, "(null)", or the error. Members are divided by , : ; and then \x05.
std::string Converted(const char* type, std::string_view text, const MappingOptions& options = {},
                      StoredForm form = StoredForm::kText) {
  const ValueSyntax syntax{Nesting::With(",:;")};
  Buffer out;
  ValueConverter converter(options, syntax);
  const Result<bool> present =
      converter.Append(converter.EncoderFor(TypeOfValue(type), form), Value::Text(text), out);
  if (!present.ok()) return "bad: " + ErrorOf(present);
  return *present ? std::string(out.view()) : "(null)";
}

std::string PrintedValue(const char* type, std::string_view stored,
                         StoredForm form = StoredForm::kText) {
  const MappingOptions options;
  Buffer out;
  const Type parsed = TypeOfValue(type);
  ValueArena arena;
  ValueDecoder decoder(options, arena);
  const Result<Value> value = decoder.Decode(decoder.ColumnFor(parsed, form), stored);
  if (!value.ok()) return "stop: " + ErrorOf(value);
  const Status status =
      ValuePrinter({.nesting = Nesting::With(",:;")}).AppendField(parsed, *value, out);
  return status.ok() ? std::string(out.view()) : "stop: " + ErrorOf(status);
}

TEST(ValueConverter, StoresEveryScalarAsTextOrBytesAndThePrinterReversesBoth) {
  struct Case {
    const char* type;
    const char* input;
    const char* text;
    const char* hex;  // Null if the type has no binary form.
  };
  for (const Case& one : std::initializer_list<Case>{
           {"string", " 07", " 07", "203037"},
           {"char(3)", "é", "é  ", "c3a92020"},
           {"varchar(2)", "éa", "éa", "c3a961"},
           {"tinyint", "-128", "-128", "80"},
           {"smallint", "+7", "7", "0007"},
           {"int", " 007 ", "7", "00000007"},
           {"int", "7.0", "7", "00000007"},
           {"bigint", "-2", "-2", "fffffffffffffffe"},
           {"bigint", "9223372036854775807", "9223372036854775807", "7fffffffffffffff"},
           {"float", "1", "1.0", "3f800000"},
           {"float", "0.1", "0.1", "3dcccccd"},
           {"float", "NaN", "NaN", "7fc00000"},
           {"double", "1e7", "1.0E7", "416312d000000000"},
           {"double", "0.0001", "1.0E-4", "3f1a36e2eb1c432d"},
           {"double", "-Infinity", "-Infinity", "fff0000000000000"},
           {"decimal(5,2)", "1.5", "1.50", "000000020096"},
           {"decimal(5,2)", "-1.28", "-1.28", "0000000280"},
           {"decimal(5,2)", ".05", "0.05", "0000000205"},
           {"decimal", "12", "12", "000000000c"},
           {"boolean", "TRUE", "true", "01"},
           {"boolean", "False", "false", "00"},
           {"date", "2024-5-7", "2024-05-07", nullptr},
           {"timestamp", "2024-05-07T09:30:00.120", "2024-05-07 09:30:00.12", nullptr},
           {"binary", "AP8=", "AP8=", "00ff"},
       }) {
    SCOPED_TRACE(std::string(one.type) + " " + one.input);
    EXPECT_EQ(Converted(one.type, one.input), one.text);
    EXPECT_EQ(PrintedValue(one.type, one.text), one.text);
    if (one.hex == nullptr) continue;
    const std::string bytes = Converted(one.type, one.input, {}, StoredForm::kHBaseBytes);
    EXPECT_EQ(Hex(bytes), one.hex);
    EXPECT_EQ(PrintedValue(one.type, bytes, StoredForm::kHBaseBytes), one.text);
  }
}

TEST(ValueConverter, TakesAnEmptyFieldForNullFromTheIntegersDownToTimestamp) {
  for (const char* type : {"int", "double", "decimal", "boolean", "date", "timestamp"})
    EXPECT_EQ(Converted(type, " "), "(null)") << type;
  for (const char* type : {"string", "varchar(2)", "binary"})
    EXPECT_EQ(Converted(type, ""), "") << type;
}

TEST(ValueConverter, AltersAValueThatDoesNotFitOnlyIfLenient) {
  struct Case {
    const char* type;
    const char* input;
    const char* lenient;
  };
  for (const Case& one : std::initializer_list<Case>{
           {"varchar(2)", "ééé", "éé"},
           {"int", "1.9", "1"},
           {"int", "2147483648", "(null)"},
           {"bigint", "9223372036854775808", "(null)"},
           {"double from int", "1.9", "1.0"},
           {"double", "1,5", "(null)"},
           {"decimal(5,2)", "-1.005", "-1.01"},
           {"decimal(5,2)", "1.004", "1.00"},
           {"decimal(5,2)", "999.995", "(null)"},
           {"decimal", "12345678901", "(null)"},
           {"boolean", "1", "(null)"},
           {"date", "2023-02-29", "(null)"},
           {"timestamp", "2024-05-07T09:30:00Z", "(null)"},
           {"array<int>", "1,x", "1\x02\\N"},
           {"struct<a:int>", "1,2", "1"},
       }) {
    SCOPED_TRACE(std::string(one.type) + " " + one.input);
    EXPECT_THAT(Converted(one.type, one.input), testing::StartsWith("bad: "));
    EXPECT_EQ(Converted(one.type, one.input, {.lenient = true}), one.lenient);
  }
}

TEST(ValueConverter, JoinsACollectionAsHiveDoesAndThePrinterDividesIt) {
  struct Case {
    const char* type;
    const char* input;
    const char* stored;
    const char* printed;
  };
  for (const Case& one : std::initializer_list<Case>{
           {"array<int>", "01,\\N,3", R"(1\x02\x5CN\x023)", "1,\\N,3"},
           {"array<string>", "", "", ""},
           {"array<string>", ",", R"(\x02)", ","},
           {"array<array<int>>", "1:2,3", R"(1\x032\x023)", "1:2,3"},
           {"map<string,int>", "b:01,a:2", R"(b\x031\x02a\x032)", "b:1,a:2"},
           {"map<int,array<int>>", "1:2;3", R"(1\x032\x043)", "1:2;3"},
           {"struct<a:int,b:double>", "1,2", R"(1\x022.0)", "1,2.0"},
           {"struct<a:int,b:int>", "1", R"(1\x02\x5CN)", "1,\\N"},
       }) {
    const std::string stored = Converted(one.type, one.input);
    EXPECT_EQ(Escape(stored), one.stored);
    EXPECT_EQ(PrintedValue(one.type, stored), one.printed);
  }
  EXPECT_EQ(Converted("map<int,int>", "1:2,3:4", {.stored_delimiters = "&="}), "1=2&3=4");
}

TEST(ValueConverter, RefusesACollectionThatWouldNotReadBack) {
  ExpectShown(Converted("array<string>", "a\x02"), "bad: divides the stored members");
  ExpectShown(Converted("map<string,string>", "a"), "bad: lacks a key or a value");
  ExpectShown(PrintedValue("array<string>", "a,b"), "stop: would divide it");
  ExpectShown(PrintedValue("struct<a:int,b:int>", "1"), "stop: fewer members");
  ExpectShown(PrintedValue("struct<a:int>", "1\x02"), "stop: more members");
}

}  // namespace
}  // namespace hbulk
