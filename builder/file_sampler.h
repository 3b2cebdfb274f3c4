#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/memory_plan.h"
#include "store/read/store_file.h"

namespace hbulk {

// The split keys that divide the cells of `files` into `regions` parts of equal size. It samples
// the block indexes. If each region would get too few blocks for that to be accurate, it reads the
// cells instead.
Result<std::vector<std::string>> SampleFiles(std::span<const StoreFile> files, size_t regions,
                                             const MemoryPlan& memory);

}  // namespace hbulk
