// The table of a load's options. Other commands share its groups.
#pragma once

#include <string>

#include "base/option_set.h"
#include "hbulk/load.h"

namespace hbulk {

void DeclareFileSettings(OptionSet& set, FileSettings& files);
void DeclareResources(OptionSet& set, Resources& resources);
void DeclareCluster(OptionSet& set, ClusterOptions& cluster);
void DeclareNewTable(OptionSet& set, NewTableOptions& table);
void DeclareOtherMapping(OptionSet& set, bool& allowed);
void DeclareDestination(OptionSet& set, Destination& destination);
void DeclareLoad(OptionSet& set, LoadOptions& options);

// The shell command that runs a load with `options`. It leaves out properties that are secret.
std::string ResumeCommand(LoadOptions options);

}  // namespace hbulk
