#include "hbulk/base/local_file.h"
#include "hbulk/jobs/scan.h"
#include "hbulk/tools/commands.h"
#include "hbulk/tools/option_groups.h"

namespace hbulk {
namespace {

class ScanCommand final : public Command {
 public:
  Help help() const override {
    return {"scan", "Print the cells of HFiles or of a table, as a scan shows them",
            R"(  hbulk scan out --limit 10
  hbulk scan --table shop:orders --prefix 2024- --conf /etc/hbase/conf
  hbulk scan out --row 'user\x00\x2A' --versions 5 --format shell
  hbulk scan old --raw | hbulk build - --format cells -o new --compression zstd)"};
  }

  void Declare(OptionSet& set) override {
    DeclareHFiles(set, options_.paths, false);
    set.Text("--table", "NAME", options_.table, "A live table, in place of PATH");
    set.Flag("--raw", options_.raw, "Every stored cell, with old versions and delete markers");
    set.Value("--versions", "N", options_.versions, ParseCount<uint32_t, 1>,
              "Of each column (default: 1)");
    set.Value("--now", "MS", options_.now, ParseCount<int64_t>,
              "The time at which TTLs in files are judged");
    set.Choice<ScanFormat, ScanFormat>(
        "--format", options_.format, {{"cells", ScanFormat::kCells}, {"shell", ScanFormat::kShell}},
        "Default: cells");
    set.Group("Rows (write a byte as \\xHH)");
    set.Value("--row", "KEY", options_.row, Unescape, "Only this row");
    set.Value("--start", "KEY", options_.start_row, Unescape, "From this row on");
    set.Value("--stop", "KEY", options_.stop_row, Unescape, "Up to this row, not including it");
    set.Value("--prefix", "KEY", options_.prefix, Unescape, "Rows that start with this");
    set.Value("--limit", "N", options_.max_rows, ParseCount<uint64_t>, "At most N rows");
    DeclareCluster(set, options_.cluster);
    DeclareResources(set, options_.resources);
  }

  Status Run() override {
    HB_ASSIGN(LocalFile out, LocalFile::StandardOutput());
    return Scan(options_, out);
  }

 private:
  ScanOptions options_;
};

}  // namespace

std::unique_ptr<Command> MakeScanCommand() { return std::make_unique<ScanCommand>(); }

}  // namespace hbulk
