#include "records/sql/connection_string.h"

#include "tests/support/testing.h"

namespace hbulk {
namespace {

using OdbcAttributes = std::map<std::string, std::string>;

TEST(ConnectionString, ParsesOdbcsSyntax) {
  for (const auto& [text, attributes] : std::map<std::string, OdbcAttributes>{
           {"Driver=PostgreSQL Unicode;UID=me", {{"driver", "PostgreSQL Unicode"}, {"uid", "me"}}},
           {" A = 1 ;;b=;", {{"a", "1"}, {"b", ""}}},
           {"a= { x;y=}}z };b=2", {{"a", " x;y=}z "}, {"b", "2"}}},
           {"a=1;A=2", {{"a", "2"}}},
           {"a=x=y", {{"a", "x=y"}}},
           {"shop", {}},
       }) {
    EXPECT_EQ(ParseAttributes(text), attributes) << text;
  }
}

TEST(ConnectionString, WritesAnyValueSoThatItReadsBack) {
  EXPECT_EQ(OdbcAttribute("PWD", "plain"), "PWD=plain;");
  EXPECT_EQ(OdbcAttribute("PWD", "a;}"), "PWD={a;}}};");
  Random random(3);
  for (int i = 0; i < 500; ++i) {
    const std::string value = random.Text(random.Below(6), "a ;={}");
    ASSERT_EQ(ParseAttributes(OdbcAttribute("a", value) + "b=1"),
              (OdbcAttributes{{"a", value}, {"b", "1"}}));
  }
}

TEST(ConnectionString, DropsEveryKindOfPassword) {
  for (const char* text : {"UID=me;PWD=secret", "Password={se;cret=1};UID=me",
                           "UID=me;sslpassword=secret", "UID=me;pqopt={password=secret}"}) {
    EXPECT_EQ(WithoutPasswords(text), "uid=me;") << text;
  }
  for (const char* text : {"shop", "Server=db;UID=me"}) EXPECT_EQ(WithoutPasswords(text), text);
}

}  // namespace
}  // namespace hbulk
