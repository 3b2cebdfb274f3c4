#include "records/value/scalar.h"

#include "base/text.h"
#include "tests/support/testing.h"

namespace hbulk {
namespace {

Type TypeNamed(const std::string& name) { return Ok(ParseSchema("x " + name))[0]; }

std::string StoredAs(const std::string& type, std::string_view text, ValueEncoding storage = {}) {
  Buffer out;
  const Conversion fit = AppendStored(TypeNamed(type), storage, text, out);
  return fit == Conversion::kUnfit  ? "unfit"
         : fit == Conversion::kNull ? "null"
                                    : (fit == Conversion::kLossy ? "~" : "") + Escape(out.view());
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
      if (AppendStored(type, {.binary = true}, text, binary) != Conversion::kExact) continue;
      ++fitted;
      ASSERT_TRUE(AppendBinaryAsText(type, binary.view(), back));
      EXPECT_EQ(back.view(), StoredAs(name, text)) << name << " " << text;
    }
    EXPECT_GT(fitted, 0) << name;
  }
}

}  // namespace
}  // namespace hbulk
