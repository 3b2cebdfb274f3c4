#pragma once

#include <vector>

#include "base/memory_plan.h"
#include "store/read/store_finder.h"

namespace hbulk {

// Appends to `files` the MOB files that their cells in `rows` refer to, so that a CellMerge gives
// each value in place of its reference. A MOB file that is missing is left out, since HBase deletes
// one whose cells have expired; the merge fails if it needs such a file.
Status AddMobFiles(const FileSystem& file_system, const FoundStores& found, const RowBounds& rows,
                   const MemoryPlan& memory, std::vector<StoreFile>& files);

}  // namespace hbulk
