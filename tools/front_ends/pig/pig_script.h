#pragma once

#include "tools/front_ends/script.h"
#include "tools/front_ends/translation.h"

namespace hbulk {

// Adds a plain command for each STORE. With `local`, paths without a scheme are on this machine.
Status TranslatePigScript(const Syntax& source, bool local, Translation& translation);

}  // namespace hbulk
