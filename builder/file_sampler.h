#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/memory_plan.h"
#include "store/read/store_file.h"

namespace hbulk {

// The keys that divide the cells of `files` into `regions` of equal size. It goes by the indexes,
// unless blocks are too coarse for that, in which case there are few enough to read.
Result<std::vector<std::string>> SampleFiles(std::span<const StoreFile> files, size_t regions,
                                             const MemoryPlan& memory);

}  // namespace hbulk
