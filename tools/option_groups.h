// The options that several commands share, besides those of a load.
#pragma once

#include "hbulk/output.h"
#include "loader/load_options.h"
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
void DeclareRegions(OptionSet& set, RegionOptions& regions);
void DeclareHFiles(OptionSet& set, std::vector<std::string>& paths, std::string& snapshot);
void DeclareSpilling(OptionSet& set, Resources& resources);  // Continues DeclareResources' group.

}  // namespace hbulk
