#pragma once

#include <memory>

#include "hbulk/tools/command.h"

namespace hbulk {

std::unique_ptr<Command> MakeBuildCommand();
std::unique_ptr<Command> MakeSplitsCommand();
std::unique_ptr<Command> MakeScanCommand();

}  // namespace hbulk
