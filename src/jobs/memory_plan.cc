#include "hbulk/jobs/memory_plan.h"

#include "hbulk/base/errors.h"
#include "hbulk/base/text.h"

namespace hbulk {

Status MemoryPlan::CheckRoomFor(std::span<const FileOptions> families) const {
  constexpr size_t kBloomAndDiskBytes = 400 * kKiB;
  size_t needed = 0;
  size_t largest_block = 0;
  for (const FileOptions& family : families) {
    needed += kBloomAndDiskBytes + 3 * family.block_size + family.index_block_size;
    largest_block = std::max(largest_block, family.block_size);
  }
  needed += 2 * threads() * largest_block;
  if (needed <= all_.memory / 2) return {};
  return UsageError("these families and block sizes need more memory; give --memory {}M or more",
                    DivideUp(2 * needed, kMiB));
}

}  // namespace hbulk
