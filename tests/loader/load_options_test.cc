#include "loader/load_options.h"

#include "tests/support/testing.h"

namespace hbulk {
namespace {

TEST(ResumeCommand, HasEveryOptionThatDiffersFromItsDefault) {
  LoadOptions options{
      .directory = "my out",
      .destination = {.table = "t", .method = LoadMethod::kPuts, .new_table = {.versions = 3}},
      .cluster = {.thrift_framed = false, .timeout = std::chrono::seconds(5)},
      .move = true,
      .resources = {.tmp_dir = "tmp"}};
  options.files.families["d"].bloom = Bloom{Bloom::Kind::kRowPrefix, 8};
  EXPECT_EQ(ResumeCommand(options),
            "hbulk load 'my out' --move --table t --versions 3 --method puts "
            "--thrift-framed=false --timeout 5 --bloom d=rowprefix:8 --tmp-dir tmp");
}

TEST(ResumeCommand, LeavesOutSecrets) {
  const LoadOptions options{.directory = "out",
                            .cluster = {.properties = {{"a.password", "x"}, {"b", "y"}}}};
  EXPECT_EQ(ResumeCommand(options), "hbulk load out --property b=y");
}

}  // namespace
}  // namespace hbulk
