#include "hbulk/jobs/scan.h"

#include <atomic>

#include "hbulk/base/errors.h"
#include "hbulk/base/local_file.h"
#include "hbulk/base/stopwatch.h"
#include "hbulk/hfile/bloom_reader.h"
#include "hbulk/input/cells_text.h"
#include "hbulk/jobs/memory_plan.h"
#include "hbulk/jobs/shell_text.h"
#include "hbulk/store/cell_merge.h"

namespace hbulk {
namespace {

// The least row above all that start with `prefix`, or empty if there is none.
std::string AfterPrefix(std::string prefix) {
  prefix.erase(prefix.find_last_not_of('\xFF') + 1);
  if (!prefix.empty()) ++prefix.back();
  return prefix;
}

Result<CellMerge::Plan> PlanOf(const ScanOptions& options) {
  CellMerge::Plan plan;
  const auto narrow = [&](const std::string& start, const std::string& stop) {
    plan.start_row = std::max(plan.start_row, start);
    if (plan.stop_row.empty() || (!stop.empty() && stop < plan.stop_row)) plan.stop_row = stop;
  };
  narrow(options.start_row, options.stop_row);
  narrow(options.prefix, AfterPrefix(options.prefix));
  if (options.row) narrow(*options.row, *options.row + '\0');
  if (std::max(plan.start_row.size(), plan.stop_row.size()) > kMaxRowSize + 1) {
    return UsageError("no row is longer than {} bytes", kMaxRowSize);
  }
  if (!options.raw) {
    // A read shows what a major compaction would keep.
    plan.retention.emplace(
        RetentionRules{.max_versions = options.versions, .expire_by_tags = true, .major = true},
        NowMillis(), 0);
  }
  return plan;
}

Result<std::vector<StoreFile>> OpenFiles(const ScanOptions& options, size_t threads) {
  HB_ASSIGN(const std::vector<FileStatus> found, FindHFiles(LocalFiles(), options.paths));
  HB_ASSIGN(std::vector<StoreFile> files, OpenStoreFiles(LocalFiles(), found, threads));
  if (!options.row) return files;
  std::vector<StoreFile> likely;
  ReadScratch scratch;
  for (StoreFile& file : files) {
    HB_ASSIGN(const bool may_contain, MayContainRow(*file.reader, *options.row, scratch));
    if (may_contain) likely.push_back(std::move(file));
  }
  return likely;
}

// Counts rows across slices, up to a limit.
class RowCounter {
 public:
  explicit RowCounter(uint64_t max_rows) : max_rows_(max_rows) {}

  // Returns the cells that are within the limit.
  std::span<const CellMerge::Entry> Admit(std::span<const CellMerge::Entry> cells) {
    for (size_t i = 0; i < cells.size(); ++i) {
      const std::string_view row = cells[i].cell().key().row();
      if (rows_ > 0 && EqualPadded(row, last_row_.view())) continue;
      if (rows_ == max_rows_) {
        full_ = true;
        return cells.first(i);
      }
      ++rows_;
      last_row_.Assign(row);
    }
    return cells;
  }

  bool full() const { return full_; }  // Thread-safe.
  uint64_t rows() const { return rows_; }

 private:
  uint64_t max_rows_;
  uint64_t rows_ = 0;
  Buffer last_row_;
  std::atomic<bool> full_{false};
};

struct Printed {
  std::optional<std::span<const CellMerge::Entry>> admitted;
  ShellPrinter shell_printer;
  Buffer text;
};

}  // namespace

Status Scan(const ScanOptions& options, OutputStream& out) {
  HB_ASSIGN(const Resources resources, ResolveResources(options.resources));
  const MemoryPlan memory(resources);
  HB_ASSIGN(CellMerge::Plan plan, PlanOf(options));
  plan.slice_bytes = memory.batch_bytes(1);
  HB_ASSIGN(const std::vector<StoreFile> files, OpenFiles(options, memory.threads()));
  const bool shell = options.format == ScanFormat::kShell;

  Pipeline pipeline(memory.threads(), memory.pipeline_bytes());
  CellMerge merge(files, std::move(plan), pipeline.slots());
  std::vector<Printed> slots(pipeline.slots());
  RowCounter counter(options.max_rows);
  pipeline.SetSource([&](size_t slot) { return counter.full() ? 0 : merge.Claim(slot); });
  merge.AddStages(pipeline);
  if (shell || options.max_rows != UINT64_MAX) {
    pipeline.AddInOrder([&](size_t slot) {
      slots[slot].admitted = counter.Admit(merge.cells(slot));
      return Status();
    });
  }
  pipeline.AddParallel([&](size_t slot) {
    Printed& printed = slots[slot];
    printed.text.Clear();
    for (const CellMerge::Entry entry : printed.admitted.value_or(merge.cells(slot))) {
      const Cell cell = entry.cell().ToCell(files[entry.file].reader->format().layout);
      shell ? printed.shell_printer.Append(cell, printed.text)
            : AppendCellsText(cell, printed.text);
    }
    merge.Release(slot);
    return Status();
  });
  pipeline.AddInOrder([&](size_t slot) { return out.Write(slots[slot].text.view()); });

  if (shell) HB_TRY(out.Write(kShellHeading));
  HB_TRY(pipeline.Run());
  return shell ? out.Write(fmt::format("{} row(s)\n", counter.rows())) : Status();
}

}  // namespace hbulk
