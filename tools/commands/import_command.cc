#include <nlohmann/json.hpp>

#include "hbulk/import.h"
#include "tools/commands.h"
#include "tools/input_options.h"
#include "tools/option_groups.h"
#include "tools/reports/build_report.h"
#include "tools/reports/load_report.h"

namespace hbulk {
namespace {

class ImportCommand final : public Command {
 public:
  Help help() const override {
    return {"import", "Sort records, build HFiles and load them into a table, in one step",
            R"(  hbulk import orders.csv --table shop:orders --create --regions 16 \
      --compression snappy --conf /etc/hbase/conf
  hbulk import delta.tsv --table shop:orders --columns HBASE_ROW_KEY,d:status --verify
  hbulk import tonight.parquet --table shop:orders --replace --min-records 1000000
  hbulk import people.csv --table people --method puts --thrift gateway:9090

Without -o, the files go to a temporary directory that is kept only after a failure.)"};
  }

  void Declare(OptionSet& set) override {
    BuildOptions& build = options_.build;
    DeclareJson(set, json_);
    DeclareDestination(set, options_.destination);
    DeclareCluster(set, build.cluster);
    DeclareInput(set, build.input, build.policy);
    DeclareOutput(set, build.output);
    DeclareResources(set, build.output.resources);
    DeclareSpilling(set, build.output.resources);
  }

  Status Run() override {
    OutputOptions& output = options_.build.output;
    options_.destination.warn = PrintWarning;
    HB_ASSIGN(const ImportSummary summary,
              WithProgressBar(output.progress, [&] { return Import(options_); }));
    if (json_) {
      Json json = BuildAsJson(summary.build);
      json["load"] = LoadAsJson(summary.load);
      json["checks"] = ChecksAsJson(summary.checks);
      return PrintJson(json);
    }
    if (output.dry_run) PrintNote(DescribeChecks(summary.checks));
    PrintNote(DescribeBuild(summary.build, output) +
              DescribeLoad(summary.load, options_.destination.method, output.dry_run));
    return {};
  }

 private:
  ImportOptions options_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeImportCommand() { return std::make_unique<ImportCommand>(); }

}  // namespace hbulk
