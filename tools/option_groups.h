// The options that several commands share.
#pragma once

#include "hbulk/load.h"
#include "tools/command.h"

namespace hbulk {

struct SparkOptions {
  std::string master;
  std::vector<std::string> settings;
  std::string executor_program;
};

void DeclareSpark(OptionSet& set, SparkOptions& spark);
void DeclareJson(OptionSet& set, bool& json);
void DeclareOutput(OptionSet& set, OutputOptions& output);
void DeclareHFiles(OptionSet& set, std::vector<std::string>& paths, bool required = true);
void DeclareFileSettings(OptionSet& set, FileSettings& files);
void DeclareCluster(OptionSet& set, ClusterOptions& cluster);
void DeclareDestination(OptionSet& set, Destination& destination);
void DeclareNewTable(OptionSet& set, NewTableOptions& table);
void DeclareResources(OptionSet& set, Resources& resources);
void DeclareSpilling(OptionSet& set, Resources& resources);  // Continues the group above.

}  // namespace hbulk
