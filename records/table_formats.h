// Delta, Iceberg, Hudi and Hive ACID tables keep files whose rows were deleted or replaced, and
// only their own logs tell which files are live. A plain listing would load the dead rows too.
#pragma once

#include <span>

#include "io/file_system.h"

namespace hbulk {

// Fails if the `files` and `hidden` entries below `directory` show such a table.
Status CheckHoldsNoTable(const Path& directory, std::span<const FileStatus> files,
                         std::span<const Path> hidden);

// Fails if `directory` is a part of such a table, as one partition is.
Status CheckIsInNoTable(const FileSystem& file_system, const Path& directory);

}  // namespace hbulk
