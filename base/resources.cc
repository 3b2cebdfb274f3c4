#include "hbulk/resources.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "base/bytes.h"
#include "base/cgroup.h"
#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

constexpr size_t kMinMemory = 32 * kMiB;
constexpr size_t kMemoryPerThread = 8 * kMiB;

// A thread maps a stack of 8 MiB and a malloc arena of 64 MiB, though it touches little of either.
constexpr size_t kAddressSpacePerThread = 72 * kMiB;

size_t AllowedProcessors() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return CPU_COUNT(&allowed);
  return sysconf(_SC_NPROCESSORS_ONLN);
}

// How much more memory the process may map under `ulimit -v` and `ulimit -d`.
size_t AddressSpaceLeft() {
  size_t limit = SIZE_MAX;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit value{};
    if (getrlimit(resource, &value) == 0) limit = std::min<size_t>(limit, value.rlim_cur);
  }
  if (limit == SIZE_MAX) return limit;
  size_t mapped_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages;
  return limit - std::min<size_t>(limit, mapped_pages * sysconf(_SC_PAGESIZE));
}

}  // namespace

Result<Resources> ResolveResources(Resources resources) {
  if (resources.memory == 0 || resources.threads == 0) {
    const CgroupLimits limits = ReadCgroupLimits();
    // A third of the address space is for buffers, a third for worker threads, and the rest for
    // threads that wait for disks.
    const size_t address_space = AddressSpaceLeft() / 3;
    if (resources.memory == 0) {
      const auto machine = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
      resources.memory =
          std::max(kMinMemory, std::min({machine / 2, limits.memory / 2, address_space}));
    }
    if (resources.threads == 0) {
      resources.threads = std::min(
          {AllowedProcessors(), limits.processors, 1 + address_space / kAddressSpacePerThread});
    }
  }
  if (resources.memory < kMinMemory) {
    return UsageError("--memory of {} is too little; give at least 32M",
                      FormatSize(resources.memory));
  }
  resources.threads = std::min(resources.threads, resources.memory / kMemoryPerThread);
  return resources;
}

}  // namespace hbulk
