#pragma once

#include "hbulk/input/options.h"
#include "hbulk/jobs/output.h"
#include "hbulk/tools/command.h"

namespace hbulk {

// The options that say how records become cells. The first two serve for the way back as well.
void DeclareDelimiters(OptionSet& set, TextOptions& text);
void DeclareMapping(OptionSet& set, MappingOptions& mapping);
void DeclareInput(OptionSet& set, InputOptions& input, CellPolicy& policy);

}  // namespace hbulk
