#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace hbulk {

struct CgroupLimits {
  size_t memory = SIZE_MAX;
  size_t processors = SIZE_MAX;
};

// The tightest limits on this process's control group and its ancestors, under cgroup v1 or v2.
CgroupLimits ReadCgroupLimits(const std::string& membership = "/proc/self/cgroup",
                              const std::string& mount = "/sys/fs/cgroup");

}  // namespace hbulk
