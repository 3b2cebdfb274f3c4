#include "io/net/site_config.h"

#include "tests/support/testing.h"

namespace hbulk {
namespace {

class SiteConfigTest : public testing::Test {
 protected:
  static std::string Property(std::string_view name, std::string_view value,
                              std::string_view more = "") {
    return StrFormat("<property><name>{}</name><value>{}</value>{}</property>", name, value, more);
  }
  void Give(std::string_view name, const std::string& body) const {
    dir_.Write(name, "<configuration xmlns:xi='http://www.w3.org/2001/XInclude'>" + body +
                         "</configuration>");
  }
  Result<SiteConfig> Read() const { return SiteConfig::Load({&dir_.path(), 1}); }

  TempDir dir_;
};

TEST_F(SiteConfigTest, HBasesFileOutranksHadoopsUnlessThatIsFinal) {
  Give("core-site.xml", Property("a", "core") + Property("b", "core", "<final>true</final>"));
  Give("hbase-site.xml", Property("a", " hbase\n") + Property("b", "hbase"));
  EXPECT_EQ(Ok(Read()).Get("a"), "hbase");
  EXPECT_EQ(Ok(Read()).Get("b"), "core");
}

TEST_F(SiteConfigTest, ExpandsVariablesAndFollowsIncludes) {
  Give("more.xml", Property("host", "nn"));
  Give("hbase-site.xml", "<xi:include href='more.xml'/>" +
                             Property("root", "${host}:${env.HBULK_UNSET:-8020}") +
                             Property("loop", "${loop}"));
  EXPECT_EQ(Ok(Read()).Get("root"), "nn:8020");
  EXPECT_EQ(Ok(Read()).Get("loop"), "${loop}");
}

TEST_F(SiteConfigTest, SaysWhatIsWrong) {
  EXPECT_THAT(ErrorOf(Read()), HasSubstr("has no hbase-site.xml"));
  Give("hbase-site.xml", "<xi:include href='hbase-site.xml'/>");
  EXPECT_THAT(ErrorOf(Read()), HasSubstr("circle"));
  Give("hbase-site.xml", "\n<property>");
  EXPECT_THAT(ErrorOf(Read()), HasSubstr("hbase-site.xml, line 2"));
}

}  // namespace
}  // namespace hbulk
