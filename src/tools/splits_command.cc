#include "hbulk/jobs/build.h"
#include "hbulk/sort/even_splits.h"
#include "hbulk/store/splits.h"
#include "hbulk/tools/commands.h"
#include "hbulk/tools/console.h"
#include "hbulk/tools/option_groups.h"

namespace hbulk {
namespace {

class SplitsCommand final : public Command {
 public:
  Help help() const override {
    return {"splits", "Print the keys at which to pre-split a table",
            R"(  hbulk splits orders.csv --regions 64 > splits.txt
  hbulk splits --regions 16 --algorithm hex

In HBase's shell: create 'orders', 'd', SPLITS_FILE => 'splits.txt')"};
  }

  void Declare(OptionSet& set) override {
    set.Group("Regions");
    set.Value("--regions", "N", options_.output.regions.count, ParseCount<size_t, 1>,
              "Print N - 1 keys: those that `build --regions N` chooses");
    set.Choice<std::optional<SplitAlgorithm>, SplitAlgorithm>(
        "--algorithm", algorithm_,
        {{"hex", SplitAlgorithm::kHex},
         {"decimal", SplitAlgorithm::kDecimal},
         {"uniform", SplitAlgorithm::kUniform}},
        "In place of INPUT: divide a range evenly, as HBase does");
    set.Value("--first-row", "KEY", first_row_, Unescape, "The start of that range");
    set.Value("--last-row", "KEY", last_row_, Unescape, "Its end, included");
    DeclareInput(set, options_.input, options_.policy);
    DeclareResources(set, options_.output.resources);
    DeclareSpilling(set, options_.output.resources);
  }

  Status Run() override {
    const size_t regions = options_.output.regions.count;
    if (regions == 0) return UsageError("say how many regions with --regions N");
    HB_TRY(CheckRegionCount(regions));
    if (algorithm_.has_value() != options_.input.paths.empty()) {
      return UsageError("give either an INPUT to sample or an --algorithm");
    }
    if (!algorithm_ && (first_row_ || last_row_)) {
      return UsageError("--first-row and --last-row go with --algorithm");
    }
    HB_ASSIGN(const std::vector<std::string> splits,
              algorithm_ ? EvenSplits(*algorithm_, regions, first_row_, last_row_) : Sample());
    if (splits.size() + 1 < regions) {
      PrintNote(fmt::format("There are distinct rows for only {}.\n",
                            CountOf(splits.size() + 1, "region")));
    }
    return PrintData(FormatSplits(splits));
  }

 private:
  Result<std::vector<std::string>> Sample() {
    return WithProgressBar(options_.output.progress, [&] { return SampleSplits(options_); });
  }

  BuildOptions options_;
  std::optional<SplitAlgorithm> algorithm_;
  std::optional<std::string> first_row_;
  std::optional<std::string> last_row_;
};

}  // namespace

std::unique_ptr<Command> MakeSplitsCommand() { return std::make_unique<SplitsCommand>(); }

}  // namespace hbulk
