#pragma once

#include <string>

#include "hbulk/load.h"

namespace hbulk {

// The command line that does what `options` say, quoted for a shell.
std::string ResumeCommand(const LoadOptions& options);

}  // namespace hbulk
