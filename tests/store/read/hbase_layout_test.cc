#include "store/read/hbase_layout.h"

#include "tests/support/testing.h"

namespace hbulk {
namespace {

TEST(HBaseLayout, ARegionIsDeadOnceNewerOnesCoverIt) {
  EXPECT_THAT(Ok(FindLiveRegions({{1, {"", ""}}, {2, {"", "m"}}, {2, {"m", ""}}})),
              ElementsAre(false, true, true));
  EXPECT_THAT(Ok(FindLiveRegions({{1, {"", "m"}}, {1, {"m", ""}}, {2, {"", ""}}})),
              ElementsAre(false, false, true));
  EXPECT_FALSE(FindLiveRegions({{1, {"", ""}}, {2, {"", "m"}}}).ok());
}

TEST(HBaseLayout, NamesTheFirstRowThatNoRegionHas) {
  EXPECT_THAT(FindLiveRegions({{1, {"", "g"}}, {1, {"p", ""}}}).status().message(),
              HasSubstr("'g'"));
  EXPECT_THAT(FindLiveRegions({{1, {"", "p"}}}).status().message(), HasSubstr("'p'"));
  EXPECT_THAT(FindLiveRegions({{1, {"g", ""}}}).status().message(), HasSubstr("''"));
}

TEST(HBaseLayout, TellsLinksAndReferencesFromPlainFiles) {
  const std::string hex(32, 'a');
  EXPECT_EQ(Link::FromName("shop=my-orders=" + hex + "-0f").value().table, "my-orders");
  EXPECT_EQ(Reference::FromName("0f." + hex).value().region, hex);
  EXPECT_FALSE(Link::FromName(hex) || Reference::FromName(hex));
}

}  // namespace
}  // namespace hbulk
