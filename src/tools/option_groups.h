// The options that several commands share.
#pragma once

#include "hbulk/input/options.h"
#include "hbulk/jobs/output.h"
#include "hbulk/tools/command.h"

namespace hbulk {

void DeclareInput(OptionSet& set, InputOptions& input, CellPolicy& policy);
void DeclareOutput(OptionSet& set, OutputOptions& output);
void DeclareHFiles(OptionSet& set, std::vector<std::string>& paths);
void DeclareResources(OptionSet& set, Resources& resources);
void DeclareSpilling(OptionSet& set, Resources& resources);  // Continues the group above.

}  // namespace hbulk
