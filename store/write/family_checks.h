#pragma once

#include <span>
#include <string_view>

#include "base/memory_plan.h"
#include "hbulk/file_options.h"

namespace hbulk {

// Each family's open file needs buffers that cannot shrink. Fails if they would not fit.
Status CheckRoomForFamilies(const MemoryPlan& memory, std::span<const FileOptions> families);

// The error for a file setting that names a family which has no cells.
Status NoSuchFamilyInData(std::string_view family);

}  // namespace hbulk
