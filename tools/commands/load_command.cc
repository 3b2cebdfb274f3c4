#include <nlohmann/json.hpp>

#include "tools/commands.h"
#include "tools/option_groups.h"
#include "tools/reports/load_report.h"

namespace hbulk {
namespace {

class LoadCommand final : public Command {
 public:
  Help help() const override {
    return {"load", "Hand a directory of HFiles, from any writer, to HBase",
            R"(  hbulk load out --table orders --conf /etc/hbase/conf
  hbulk load out --table orders --zookeeper zk1,zk2,zk3 --webhdfs nn1:9870
  hbulk load hdfs:///user/me/out --table orders --move

After a failure, run the same command again: it finishes the job and loads nothing twice.)"};
  }

  void Declare(OptionSet& set) override {
    set.Argument("DIR", options_.directory, "Laid out as DIR/FAMILY/FILE, local or hdfs://");
    set.Flag("--move", options_.move, "Hand over the files themselves, not copies");
    set.Text("--journal", "FILE", options_.journal,
             "Default: DIR/_journal, or under ~/.local/state/hbulk");
    set.Flag("--dry-run", options_.dry_run, "Do every check and print the plan, but load nothing");
    DeclareJson(set, json_);
    DeclareDestination(set, options_.destination);
    set.Flag("--allow-dropped-markers", options_.destination.allow_dropped_markers,
             "Load the output of `compact --major` into a table with data");
    DeclareCluster(set, options_.cluster);
    DeclareFileSettings(set, options_.files);
    DeclareResources(set, options_.resources);
    set.Text("--tmp-dir", "DIR", options_.resources.tmp_dir,
             "For files that have to be cut (default: beside DIR)");
  }

  Status Run() override {
    HB_ASSIGN(const LoadSummary summary,
              WithProgressBar(options_.progress, [&] { return Load(options_); }));
    if (json_) return PrintJson(LoadAsJson(summary));
    PrintNote(DescribeLoad(summary, options_.destination.method, options_.dry_run));
    return {};
  }

 private:
  LoadOptions options_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeLoadCommand() { return std::make_unique<LoadCommand>(); }

}  // namespace hbulk
