#pragma once

#include "hbulk/file.h"
#include "tools/front_ends/script.h"

namespace hbulk {

// Reads the `.pig_schema` that PigStorage would find for `inputs`, and returns its fields in the
// form of a parsed LOAD ... AS. The result has no children if there is no such file.
Result<Syntax> ReadStoredPigSchema(const FileSystem& files, std::span<const std::string> inputs);

}  // namespace hbulk
