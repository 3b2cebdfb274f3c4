#include "tools/front_ends/script.h"

#include "tests/support/testing.h"

namespace hbulk {
namespace {

TEST(Script, ASemicolonInAStringOrACommentEndsNothing) {
  const Syntax script = Ok(SplitHiveStatements({.text = "SET a=';' -- ;\n;\n  USE /* ; */ `b;`;"}));
  ASSERT_EQ(script.children.size(), 2);
  EXPECT_EQ(script.children[1].text, "USE /* ; */ `b;`");
  EXPECT_EQ(std::pair(script.children[1].line, script.children[1].column), std::pair(3UL, 3UL));
}

TEST(Script, AnErrorSaysWhereAndWhatWasExpected) {
  EXPECT_THAT(ErrorOf(ParseHiveStatement({.text = "LOAD DATA\n  INPATH x", .line = 4})),
              HasSubstr("line 5, column 10: expected a string in quotes, but found 'x'"));
  EXPECT_THAT(ErrorOf(ParsePigScript({.text = "a = LOAD 'f' AS x;"})),
              HasSubstr("line 1, column 17"));
}

TEST(Script, StringsHaveJavasEscapes) {
  EXPECT_EQ(Syntax{.text = R"('\t\001\u0002\\\'')"}.Value(), "\t\1\2\\'");
}

TEST(Script, OnlyKnownVariablesAreReplaced) {
  const auto look_up = [](const std::string& name) {
    return name == "a" ? std::optional<std::string>("1") : std::nullopt;
  };
  EXPECT_EQ(Substitute("${a} $a ${b} $ab ${a", true, look_up), "1 1 ${b} $ab ${a");
  EXPECT_EQ(Substitute("${a} $a $", false, look_up), "1 $a $");
}

}  // namespace
}  // namespace hbulk
