#include "base/path.h"

#include <filesystem>

#include "tests/support/testing.h"

namespace hbulk {
namespace {

TEST(Path, SplitsAUriAsHadoopDoes) {
  const Path full = "HDFS://nn:8020/a/b%20c//";
  EXPECT_EQ(full.scheme(), "hdfs");
  EXPECT_EQ(full.authority(), "nn:8020");
  EXPECT_EQ(full.without_root(), "/a/b%20c");
  EXPECT_EQ(Path("hdfs:///a").authority(), "");
  EXPECT_EQ(Path("hdfs://nn").without_root(), "/");
  EXPECT_EQ(Path("file:/a").without_root(), "/a");
  EXPECT_EQ(Path("file:/a").authority(), "");
}

TEST(Path, AColonInALocalNameMakesNoScheme) {
  for (const Path path : {"a/b:/c", "12:30.csv", ":/a", "-", ""}) {
    EXPECT_TRUE(path.is_local()) << path.text();
    EXPECT_EQ(path.without_root(), path.text());
  }
}

TEST(Path, GoesUpAndDownAndStopsAtTheRoot) {
  EXPECT_EQ(Path("a/b/").name(), "b");
  EXPECT_EQ(Path("a//b").Parent().text(), "a");
  EXPECT_EQ(Path("a").Parent().text(), ".");
  EXPECT_EQ(Path("/a/b").Parent(5).text(), "/");
  EXPECT_EQ(Path("hdfs://nn/a/b").Parent(5).text(), "hdfs://nn/");
  EXPECT_EQ(Path("hdfs://nn").name(), "");
  EXPECT_EQ((Path("/") / "a").text(), "/a");
  EXPECT_EQ((Path("hdfs://") / "a").text(), "hdfs:///a");
  EXPECT_EQ((Path("hdfs://nn/") / "a" / "b").text(), "hdfs://nn/a/b");
  EXPECT_EQ(Path("a").Sibling("b").text(), "b");
  EXPECT_EQ(Path("out/d/f").Below("out/"), "d/f");
  EXPECT_EQ(Path("/d/f").Below("/"), "d/f");
}

TEST(Path, IsWithinComparesWholeNames) {
  EXPECT_TRUE(Path("hdfs://nn/a/b").IsWithin("hdfs:///a/"));
  EXPECT_TRUE(Path("hdfs://nn/a").IsWithin("hdfs://nn"));
  EXPECT_FALSE(Path("hdfs://nn/ab").IsWithin("hdfs://nn/a"));
  EXPECT_FALSE(Path("hdfs:///a/b").IsWithin("/a"));
}

TEST(Path, IsWithinFollowsLocalLinks) {
  const TempDir dir;
  const Path top = dir.path();
  std::filesystem::create_directory((top / "real").text());
  std::filesystem::create_symlink("real", (top / "link").text());
  EXPECT_TRUE((top / "link/new").IsWithin(top / "real"));
  EXPECT_FALSE((top / "link/../other").IsWithin(top / "real"));
}

}  // namespace
}  // namespace hbulk
