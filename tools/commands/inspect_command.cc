#include "tools/commands.h"
#include "tools/console.h"
#include "tools/option_groups.h"
#include "tools/reports/inspect_report.h"

namespace hbulk {
namespace {

class InspectCommand final : public Command {
 public:
  Help help() const override {
    return {"inspect", "Show what HFiles hold: settings, key ranges, sizes and statistics",
            R"(  hbulk inspect out
  hbulk inspect out/d/5f1c0a6e2b7d4c39 --stats
  hbulk inspect out --json)"};
  }

  void Declare(OptionSet& set) override {
    DeclareHFiles(set, options_.paths);
    set.Flag("--stats", options_.stats,
             "Read every cell, for the largest rows and the spread of sizes");
    set.Flag("--json", json_, "Print everything as JSON");
    DeclareCluster(set, options_.cluster);
    DeclareResources(set, options_.resources);
    set.Text("--tmp-dir", "DIR", options_.resources.tmp_dir,
             "For earlier passes over very many files (default: the current directory)");
  }

  Status Run() override {
    HB_ASSIGN(const InspectSummary summary, Inspect(options_));
    if (json_) return PrintInspectionAsJson(summary);
    const bool named_one_file =
        summary.files.size() == 1 && summary.files[0].path == options_.paths[0];
    return PrintData(Printable(DescribeInspection(summary, named_one_file)));
  }

 private:
  InspectOptions options_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeInspectCommand() { return std::make_unique<InspectCommand>(); }

}  // namespace hbulk
