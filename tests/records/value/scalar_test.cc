#include "records/value/scalar.h"

#include "base/text.h"
#include "tests/support/testing.h"

namespace hbulk {
namespace {

Type TypeNamed(const std::string& name) { return Ok(ParseSchema("x " + name))[0]; }

std::string StoredAs(const std::string& type, Value value, ValueEncoding storage = {}) {
  Buffer out;
  const Conversion fit = ColumnEncoder(TypeNamed(type), storage).Append(value, out);
  return fit == Conversion::kUnfit  ? "unfit"
         : fit == Conversion::kNull ? "null"
                                    : (fit == Conversion::kLossy ? "~" : "") + Escape(out.view());
}

std::string StoredAs(const std::string& type, std::string_view text) {
  return StoredAs(type, Value::Text(text));
}

TEST(Scalar, StoresANumberAsItStoresTheNumbersText) {
  Random random(3);
  std::vector numbers = {Value::Boolean(true),      Value::Boolean(false),     Value::Integer(0),
                         Value::Integer(INT64_MIN), Value::Integer(INT64_MAX), Value::Real(-0.0),
                         Value::Real(1e300),        Value::Real(0.1F)};
  for (int i = 0; i < 500; ++i) {
    const auto integer = static_cast<int64_t>(random.Below(uint64_t{1} << (1 + i % 62)));
    numbers.append_range(std::array{Value::Integer(integer), Value::Integer(-integer),
                                    Value::Real(static_cast<double>(integer) / 7),
                                    Value::Real(static_cast<float>(integer) / 7)});
  }
  for (const char* name : {"boolean", "tinyint", "int", "bigint", "float", "double", "decimal(5,2)",
                           "decimal(38,30)"}) {
    int taken = 0;
    for (const Value number : numbers) {
      if (!TakesNumber(TypeNamed(name), number.kind())) continue;
      ++taken;
      const std::string text = number.ToString();
      for (const StoredForm form : {StoredForm::kText, StoredForm::kHBaseBytes})
        EXPECT_EQ(StoredAs(name, number, {form}), StoredAs(name, Value::Text(text), {form}))
            << name << " " << text;
    }
    EXPECT_GT(taken, 0) << name;
  }
}

TEST(Scalar, PrintsNumbersAsHiveDoes) {
  EXPECT_EQ(StoredAs("int", "+007"), "7");
  EXPECT_EQ(StoredAs("int", "-1.9"), "~-1");
  EXPECT_EQ(StoredAs("tinyint", "128"), "unfit");
  EXPECT_EQ(StoredAs("bigint", ""), "null");
  EXPECT_EQ(StoredAs("double", "1e7"), "1.0E7");
  EXPECT_EQ(StoredAs("decimal(5,2)", "1.005"), "~1.01");
  EXPECT_EQ(StoredAs("decimal(38,0)", std::string(39, '9')), "unfit");
}

TEST(Scalar, TheShortCutAgreesWithTheLongWay) {
  Random random(2);
  for (const char* name : {"tinyint", "smallint", "int", "bigint", "decimal(4,2)", "decimal(2,2)",
                           "decimal(3,0)", "date"}) {
    const Type type = TypeNamed(name);
    int short_cuts = 0;
    for (int i = 0; i < 30000; ++i) {
      const std::string text =
          type.kind == Type::Kind::kDate
              ? StrFormat("2023-{}-{}", random.Text(2, "0012"), random.Text(2, "012389x"))
              : random.Text(random.Below(random.OneIn(2) ? 6 : 21),
                            random.OneIn(2) ? "0199.-" : "0199");
      if (!IsStoredAsWritten(type, text)) continue;
      ++short_cuts;
      EXPECT_EQ(StoredAs(name, text), text) << name;
    }
    EXPECT_TRUE(short_cuts > 0 || type.ToString() == "decimal(2,2)") << name;
  }
  EXPECT_TRUE(IsStoredAsWritten(TypeNamed("decimal(4,2)"), "10.50"));
}

TEST(Scalar, BinaryFormsReadBackAsTheirText) {
  Random random(1);
  for (const char* name :
       {"smallint", "bigint", "float", "double", "decimal(30,4)", "boolean", "binary"}) {
    const Type type = TypeNamed(name);
    int fitted = 0;
    for (int i = 0; i < 2000; ++i) {
      const std::string text =
          i == 0 ? "true" : random.Text(1 + random.Below(12), "0123456789012345678901.-e");
      Buffer binary;
      Buffer back;
      if (ColumnEncoder(type, {StoredForm::kHBaseBytes}).Append(Value::Text(text), binary) !=
          Conversion::kExact)
        continue;
      ++fitted;
      Value number;
      ASSERT_EQ(ReadHBaseBytes(type, binary.view(), number, back), Conversion::kExact);
      if (!number.is_null()) PrintAsHive(number, back);
      EXPECT_EQ(back.view(), StoredAs(name, text)) << name << " " << text;
    }
    EXPECT_GT(fitted, 0) << name;
  }
}

}  // namespace
}  // namespace hbulk
