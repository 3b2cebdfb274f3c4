#include "store/write/family_checks.h"

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {

Status CheckRoomForFamilies(const MemoryPlan& memory, std::span<const FileOptions> families) {
  constexpr size_t kBloomAndDiskBytes = 400 * kKiB;
  size_t needed = 0;
  size_t largest_block = 0;
  for (const FileOptions& family : families) {
    needed += kBloomAndDiskBytes + 3 * family.block_size + family.index_block_size;
    largest_block = std::max(largest_block, family.block_size);
  }
  needed += 2 * memory.threads() * largest_block;
  if (needed <= memory.family_bytes()) return {};
  return UsageError("these families and block sizes need more memory; give --memory {}M or more",
                    DivideUp(2 * needed, kMiB));
}

Status NoSuchFamilyInData(std::string_view family) {
  return UsageError("there is a file setting for the family {}, but no such family in the data",
                    Quote(family));
}

}  // namespace hbulk
