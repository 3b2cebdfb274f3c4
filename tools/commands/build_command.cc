#include <nlohmann/json.hpp>

#include "hbulk/build.h"
#include "tools/commands.h"
#include "tools/console.h"
#include "tools/input_options.h"
#include "tools/option_groups.h"
#include "tools/reports/build_report.h"

namespace hbulk {
namespace {

class BuildCommand final : public Command {
 public:
  Help help() const override {
    return {"build", "Sort records into HFiles, cut at region boundaries",
            R"(  hbulk build people.csv -o out
  hbulk build orders.tsv -o out --columns HBASE_ROW_KEY,d:customer,d:city \
      --regions 16 --compression snappy
  hbulk build log.tsv.gz -o out --key id --splits splits.txt --duplicates last

Then: hbulk load out --table TABLE. `hbulk import` does both in one step.)"};
  }

  void Declare(OptionSet& set) override {
    DeclareJson(set, json_);
    DeclareOutput(set, options_.output);
    DeclareInput(set, options_.input, options_.policy);
    DeclareCluster(set, options_.cluster);
    set.Text("--table", "NAME", options_.table,
             "Take the regions and file settings from this table");
    set.Flag("--create", options_.create, "If that is missing, make it, split as the output is");
    DeclareOtherMapping(set, options_.allow_other_mapping);
    DeclareResources(set, options_.output.resources);
    DeclareSpilling(set, options_.output.resources);
  }

  Status Run() override {
    HB_ASSIGN(const BuildSummary summary,
              WithProgressBar(options_.output.progress, [&] { return Build(options_); }));
    if (json_) return PrintJson(BuildAsJson(summary));
    PrintNote(DescribeBuild(summary, options_.output));
    return {};
  }

 private:
  BuildOptions options_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeBuildCommand() { return std::make_unique<BuildCommand>(); }

}  // namespace hbulk
