#pragma once

#include <memory>
#include <span>

#include "sort/spill_file.h"

namespace hbulk {

// Merges runs by key range, so that threads need not take turns. Only the runs' indexes pass
// through a k-way merge, which picks the record at which each slice ends. A slice then reads its
// part of every run and sorts all of it, which is faster than merging record by record.
//
// A slice holds about `slice_bytes`, plus the page of each run that straddles its end. The file
// must outlive the source.
Result<std::unique_ptr<SliceSource>> MergeRuns(const SpillFile& file, std::span<const Run> runs,
                                               size_t slice_bytes);

}  // namespace hbulk
