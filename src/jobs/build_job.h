#pragma once

#include "hbulk/base/file.h"
#include "hbulk/jobs/build.h"

namespace hbulk {

// Build, once `options.table` has been turned into regions and settings.
Result<BuildSummary> BuildWith(const BuildOptions& options, const FileSystem& file_system);

}  // namespace hbulk
