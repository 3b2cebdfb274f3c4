#include "base/cgroup.h"

#include "tests/support/testing.h"

namespace hbulk {
namespace {

TEST(Cgroup, TakesTheTightestLimitOfTheAncestorsUnderV2) {
  const TempDir dir;
  dir.Write("a/memory.max", "1000\n");
  dir.Write("a/cpu.max", "max 100000\n");
  dir.Write("a/b/memory.max", "max\n");
  dir.Write("a/b/cpu.max", "250000 100000\n");
  const CgroupLimits limits = ReadCgroupLimits(dir.Write("self", "0::/a/b\n"), dir.path());
  EXPECT_EQ(limits.memory, 1000);
  EXPECT_EQ(limits.processors, 3);
}

TEST(Cgroup, FindsAContainersLimitsAtTheRootUnderV1) {
  const TempDir dir;
  dir.Write("memory/memory.limit_in_bytes", "2000\n");
  dir.Write("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  dir.Write("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  const CgroupLimits limits = ReadCgroupLimits(
      dir.Write("self", "4:memory:/docker/1\n2:cpu,cpuacct:/docker/1\n"), dir.path());
  EXPECT_EQ(limits.memory, 2000);
  EXPECT_EQ(limits.processors, SIZE_MAX);
}

}  // namespace
}  // namespace hbulk
