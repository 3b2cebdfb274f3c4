#include "hbulk/base/resources.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>

#include "hbulk/base/bytes.h"
#include "hbulk/base/cgroup.h"
#include "hbulk/base/errors.h"
#include "hbulk/base/text.h"

namespace hbulk {
namespace {

constexpr size_t kMinMemory = 32 * kMiB;
constexpr size_t kMemoryPerThread = 8 * kMiB;

size_t AllowedProcessors() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return CPU_COUNT(&allowed);
  return sysconf(_SC_NPROCESSORS_ONLN);
}

}  // namespace

Result<Resources> ResolveResources(Resources resources) {
  if (resources.memory == 0 || resources.threads == 0) {
    const CgroupLimits limits = ReadCgroupLimits();
    if (resources.memory == 0) {
      const auto machine = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
      resources.memory = std::max(kMinMemory, std::min(machine, limits.memory) / 2);
    }
    if (resources.threads == 0)
      resources.threads = std::min(AllowedProcessors(), limits.processors);
  }
  if (resources.memory < kMinMemory) {
    return UsageError("--memory of {} is too little; give at least 32M",
                      FormatSize(resources.memory));
  }
  resources.threads = std::min(resources.threads, resources.memory / kMemoryPerThread);
  return resources;
}

}  // namespace hbulk
