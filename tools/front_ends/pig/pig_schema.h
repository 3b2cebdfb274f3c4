#pragma once

#include "hbulk/file.h"
#include "tools/front_ends/script.h"

namespace hbulk {

// The `.pig_schema` that PigStorage would find for these inputs, as the fields of LOAD's AS would
// have been parsed. Has no children if there is none.
Result<Syntax> ReadStoredPigSchema(const FileSystem& files, std::span<const std::string> inputs);

}  // namespace hbulk
