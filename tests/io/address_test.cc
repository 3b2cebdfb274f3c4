#include "io/address.h"

#include "tests/support/testing.h"

namespace hbulk {
namespace {

TEST(Address, TakesNamesAndBothKindsOfNumber) {
  EXPECT_EQ(Ok(Address::Parse("zk-1.example", 2181)).ToString(), "zk-1.example:2181");
  EXPECT_EQ(Ok(Address::Parse("127.0.0.1:7", 1)).port, 7);
  EXPECT_EQ(Ok(Address::Parse("[::1]:9", 1)).ToString(), "[::1]:9");
  EXPECT_EQ(Ok(Address::ParseList("a, b:2,", 1)), (std::vector<Address>{{"a", 1}, {"b", 2}}));
}

TEST(Address, RefusesWhatWouldMeanSomethingInAUrl) {
  for (const char* text : {"a/b", "user@host", "a?b", "a#b", "a:65536", "a:x", "a b"}) {
    EXPECT_FALSE(Address::Parse(text, 1).ok()) << text;
  }
}

}  // namespace
}  // namespace hbulk
