// Hive's own classes check the functions' values, in a slow suite. These tests run under the
// sanitizers, and need no Java.
#include <gtest/gtest.h>

#include <fstream>
#include <random>
#include <ranges>
#include <sstream>

#include "base/text.h"
#include "records/expression/binder.h"
#include "records/expression/casts.h"
#include "records/expression/parser.h"

namespace hbulk {
namespace {

// The value of a constant expression as a string, or else NULL, a fault or an error.
std::string Evaluated(std::string_view text) {
  const Result<Expression> expression = ParseAllOf(text, TakeExpression);
  if (!expression.ok()) return "syntax: " + std::string(expression.status().message());
  const Result<Term> term = Bind(*expression, {});
  if (!term.ok()) return "error: " + std::string(term.status().message());
  Frame frame(kMiB);
  const Value value = (*term)->evaluate(frame);
  if (!frame.fault().ok()) return "fault";
  if (value.is_null()) return "NULL";
  Buffer out;
  out.Room(0);
  AppendAsString(value, (*term)->type, out);
  return std::string(out.view());
}

TEST(ExpressionTest, GivesHivesValueWhereOtherEnginesDiffer) {
  for (const auto& [text, value] : std::initializer_list<std::pair<const char*, const char*>>{
           {"hash('abc')", "96354"},
           {"cast('2.7' as int) + cast(2.7 as int)", "4"},
           {"cast('1e3' as int)", "NULL"},
           {"'1.4' = 1", "FALSE"},
           {"substr('hello', 0, 3) || substr('hello', -7, 3)", "hel"},
           {"greatest(1, NULL, 3)", "NULL"},
           {"regexp_replace('ab', '(a)(b)', '$2$1')", "ba"},
           {R"('a_b' like 'a\\_b')", "TRUE"},
           {"cast(10000000 as double)", "1.0E7"},
           {"cast('abc' as boolean)", "TRUE"},
           {"1.0 / 3", "0.333333"},
           {"cast(1.5 as decimal)", "2"},
           {"add_months('2020-02-29', 1)", "2020-03-31"},
           {"unix_timestamp('2020-01-01 00:00:00')", "1577836800"},
           {"timestamp '1969-12-31 23:59:59.123456789'", "1969-12-31 23:59:59.123456789"},
           {"size(NULL)", "-1"},
           {"upper('straße')", "STRASSE"},
           {"7 / 0", "NULL"},
           {"5 ^ 3", "6"},
           {"100Y + 100Y", "-56"},
           {"split('a.b', '.')[1]", ""},
           {"NULL AND FALSE", "FALSE"},
           {"1 NOT IN (2, NULL)", "NULL"},
           {R"(get_json_object('{"a":[{"b":1e3},{"b":"x"}]}', '$.a.b'))", R"([1000.0,"x"])"}}) {
    EXPECT_EQ(Evaluated(text), value) << text;
  }
}

TEST(ExpressionTest, PrintsTextThatParsesToItself) {
  for (const char* text :
       {"(a - (b - c)) * (-(-1))", "(NOT (a IS NOT NULL)) OR (`null` BETWEEN 1 AND (2 + 3))",
        R"(concat('it\'s \\ \u000a', `a``b`.c[0].`1`))",
        "CASE WHEN a = 1 THEN fit(b AS array<decimal(5,2)>) ELSE current_date() END IN (1, 2)"}) {
    const Result<Expression> expression = ParseAllOf(text, TakeExpression);
    ASSERT_TRUE(expression.ok()) << expression.status().message();
    EXPECT_EQ(expression->ToString(), text);
  }
}

// Each function meets edge values of every type, and must give the same answer twice.
TEST(ExpressionTest, NoArgumentsUpsetAFunction) {
  const std::vector<std::string_view> values = Split(
      "NULL;'';'a,b:é🙂';'%_';'$.a[*]';'yyyy-MM-dd';'MM';'UTC';'{\"a\":[1]}';'9999-12-31 "
      "23:59:59';0;-1;2;256;"
      "9223372036854775807;-9223372036854775807-1;-128Y;1e308;-1e-300;0.5;"
      "99999999999999999999999999999999999999;0.00000000000000000000000000000000000001;"
      "TRUE;unhex('ff80');cast(unhex('80f0') as string);date '0000-01-01';array(1);map('a', NULL)",
      ';');
  std::vector<std::string> forms = FunctionNames();
  forms.append_range(Split("+ - * / % div & <=> < ||", ' ') |
                     std::views::transform([](auto sign) { return " " + std::string(sign); }));
  std::mt19937 random(1);
  size_t computed = 0;
  for (const std::string& form : forms) {
    for (int i = 0; i < 300; ++i) {
      std::vector<std::string> arguments(form[0] == ' ' ? 2 : 1 + i % 3);
      for (std::string& argument : arguments)
        argument = StrFormat("({})", values[random() % values.size()]);
      const std::string text =
          StrFormat("concat({})", form[0] == ' ' ? Join(arguments, form)
                                                 : StrFormat("{}({})", form, Join(arguments, ",")));
      const std::string value = Evaluated(text);
      ASSERT_FALSE(value.starts_with("syntax")) << text;
      ASSERT_EQ(Evaluated(text), value) << text;
      computed += value.starts_with("error") ? 0 : 1;
    }
  }
  EXPECT_GT(computed, 5000);
}

TEST(ExpressionTest, TheManualListsEveryFunction) {
  std::stringstream page;
  page << std::ifstream(HBULK_TESTS "/../docs/expressions.md").rdbuf();
  for (const std::string& name : FunctionNames()) {
    const bool is_operator = name == "like" || name == "rlike";
    EXPECT_TRUE(is_operator || page.view().contains("`" + name + "`")) << name;
  }
}

}  // namespace
}  // namespace hbulk
