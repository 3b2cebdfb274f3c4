#include "tools/console.h"

#include "base/bytes.h"
#include "tests/support/testing.h"

namespace hbulk {
namespace {

TEST(Console, ProgressShowsTheRateAndTheTimeLeft) {
  EXPECT_EQ(DescribeProgress({"reading", 100 * kMiB, 400 * kMiB}, 2),
            "reading  [######                  ]  25%  50.0 MiB/s  6 s left");
}

TEST(Console, ProgressOnAPipeShowsWhatItKnows) {
  EXPECT_EQ(DescribeProgress({"reading", 100 * kMiB, 0}, 2), "reading  100.0 MiB  50.0 MiB/s");
}

}  // namespace
}  // namespace hbulk
