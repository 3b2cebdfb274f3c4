#pragma once

#include <memory>
#include <span>

#include "sort/spill_file.h"

namespace hbulk {

// Merges runs by key range, so that threads need not take turns. Only the runs' indexes pass
// through a k-way merge, to cut them all at one record; each slice then reads its part of every run
// and sorts the lot, which is faster than comparing record by record.
//
// A slice holds about `slice_bytes`, plus the page of each run that straddles its end. The file
// must outlive the source.
Result<std::unique_ptr<SliceSource>> MergeRuns(const SpillFile& file, std::span<const Run> runs,
                                               size_t slice_bytes);

}  // namespace hbulk
