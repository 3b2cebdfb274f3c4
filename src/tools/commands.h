#pragma once

#include <memory>

#include "hbulk/tools/command.h"

namespace hbulk {

std::unique_ptr<Command> MakeBuildCommand();
std::unique_ptr<Command> MakeSplitsCommand();
std::unique_ptr<Command> MakeImportCommand();
std::unique_ptr<Command> MakeLoadCommand();
std::unique_ptr<Command> MakeCompactCommand();
std::unique_ptr<Command> MakeScanCommand();
std::unique_ptr<Command> MakeInspectCommand();
std::unique_ptr<Command> MakeVerifyCommand();

}  // namespace hbulk
