#include "hbulk/scan.h"

#include <atomic>
#include <deque>

#include "base/context.h"
#include "base/errors.h"
#include "base/memory_plan.h"
#include "base/stopwatch.h"
#include "hbase/cluster.h"
#include "hfile/bloom_reader.h"
#include "jobs/unflushed.h"
#include "records/mapping/row_assembler.h"
#include "records/text/cells_text.h"
#include "records/text/record_printer.h"
#include "records/text/shell_text.h"
#include "store/read/cell_merge.h"
#include "store/read/store_finder.h"
#include "store/rewrite.h"
#include "store/table/table_settings.h"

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
  const std::string& start = options.row ? *options.row : options.prefix;
  if (const uint32_t salt = options.mapping.salt;
      salt > 0 && !start.empty() && static_cast<uint8_t>(start[0]) >= salt) {
    return UsageError(
        "--row and --prefix take a key as it is stored, so write its bucket first: \\x00 to "
        "\\x{:02X}",
        salt - 1);
  }
  return plan;
}

Result<std::vector<StoreFile>> OpenFiles(const Cluster& cluster, const ScanOptions& options,
                                         const FoundStores& found, const MemoryPlan& memory) {
  HB_ASSIGN(std::vector<StoreFile> files,
            OpenStoreFiles(cluster, found.entries, memory.threads(), memory.overlap_bytes()));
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

  // Returns the cells that are within the limit. `row_of` must give padded bytes.
  template <typename T>
  std::span<const T> Admit(std::span<const T> cells, const auto& row_of) {
    for (size_t i = 0; i < cells.size(); ++i) {
      const std::string_view row = row_of(cells[i]);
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

// The two halves of a scan that prints records.
struct RecordExport {
  std::unique_ptr<RowAssembler> assembler;
  RecordPrinter printer;
};

Result<std::unique_ptr<RecordExport>> StartRecordExport(const ScanOptions& options) {
  if (options.raw || options.versions > 1)
    return UsageError("a record holds one value of each column; leave out --raw and --versions");
  HB_ASSIGN(auto assembler,
            RowAssembler::Create(options.mapping, options.text.format == TextFormat::kJsonLines));
  HB_ASSIGN(RecordPrinter printer, RecordPrinter::Create(assembler->mapping(), options.text));
  return std::make_unique<RecordExport>(std::move(assembler), std::move(printer));
}

// Turns cells into text. It is not thread-safe. If a scan prints records, all its printers share
// one RecordExport and must not run at once.
class Printer {
 public:
  Printer(ScanFormat format, RecordExport* records) : format_(format), records_(records) {
    if (records != nullptr) rows_ = records->printer.SinkTo(text_);
  }
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;

  // The cell's bytes must be padded.
  Status Add(const Cell& cell) {
    if (records_ != nullptr) return records_->assembler->Add(cell, rows_);
    format_ == ScanFormat::kShell ? shell_.Append(cell, text_) : AppendCellsText(cell, text_);
    return {};
  }

  Status Flush(OutputStream& out) {
    Status status = out.Write(text_.view());
    text_.ClearAndTrim(4 * ReadScratch::kUsualBytes);
    return status;
  }

 private:
  ScanFormat format_;
  RecordExport* records_;
  ShellPrinter shell_;
  Buffer text_;
  RowSink rows_;
};

Status ScanFiles(const Cluster& cluster, const ScanOptions& options, CellMerge::Plan plan,
                 RowCounter& counter, RecordExport* records, OutputStream& out) {
  HB_ASSIGN(const Resources resources, ResolveResources(options.resources));
  const MemoryPlan memory(resources);
  plan.slice_bytes = memory.batch_bytes(1);
  plan.max_block_bytes = memory.max_block_bytes();
  HB_ASSIGN(const FoundStores found, FoundStores::Find(cluster, options.paths));
  if (!options.raw) HB_TRY(found.CheckHasDescriptor());
  if (!options.flushed_only) HB_TRY(CheckFlushed(cluster, found));
  HB_ASSIGN(std::vector<StoreFile> opened, OpenFiles(cluster, options, found, memory));
  HB_ASSIGN(const ReducedFiles reduced,
            ReduceOverlap(std::move(opened), {plan.start_row, plan.stop_row}, memory));
  const std::vector<StoreFile>& files = reduced.files;
  if (!options.raw) {
    std::map<std::string_view, RetentionRules> rules(found.source_rules.begin(),
                                                     found.source_rules.end());
    for (const StoreFile& file : files) {
      if (!found.table || file.reader->empty()) continue;
      HB_TRY(CheckRulesAreKnown(*found.table, file.family()));
      const auto known = found.table->families.find(file.family());
      if (known != found.table->families.end()) rules[file.family()] = RulesOf(known->second);
    }
    plan.retention = [rules, &options,
                      now = options.now.value_or(NowMillis())](auto family) mutable {
      return Retention::ForReading(rules[family], options.versions, now);
    };
  }

  Pipeline pipeline(memory.threads(), memory.merge_bytes());
  CellMerge merge(files, plan, pipeline.slots());
  std::vector<std::optional<std::span<const CellMerge::Entry>>> admitted(pipeline.slots());
  std::deque<Printer> printers;
  while (printers.size() < pipeline.slots()) printers.emplace_back(options.format, records);
  pipeline.SetSource([&](size_t slot) { return counter.full() ? 0 : merge.Claim(slot); });
  merge.AddStages(pipeline);
  if (options.format == ScanFormat::kShell || options.max_rows != UINT64_MAX) {
    pipeline.AddInOrder([&](size_t slot) {
      admitted[slot] = counter.Admit(
          merge.cells(slot), [](CellMerge::Entry entry) { return entry.cell().key().row(); });
      return Status();
    });
  }
  const auto print = [&](size_t slot) -> Status {
    for (const CellMerge::Entry entry : admitted[slot].value_or(merge.cells(slot))) {
      HB_TRY(printers[slot].Add(entry.cell().ToCell(files[entry.file].reader->format().layout)));
    }
    merge.Release(slot);
    return {};
  };
  records != nullptr ? pipeline.AddInOrder(print) : pipeline.AddParallel(print);
  pipeline.AddInOrder([&](size_t slot) { return printers[slot].Flush(out); });
  return pipeline.Run();
}

Status ScanTable(const Cluster& cluster, const ScanOptions& options, const CellMerge::Plan& plan,
                 RowCounter& counter, RecordExport* records, OutputStream& out) {
  HB_ASSIGN(const TableName table, TableName::Parse(options.table));
  HB_ASSIGN(Catalog* const catalog, cluster.catalog());
  TableScan scan{.start_row = plan.start_row,
                 .stop_row = plan.stop_row,
                 .versions = options.raw ? UINT32_MAX : options.versions,
                 .raw = options.raw,
                 .tags = options.format == ScanFormat::kCells};
  if (options.max_rows < scan.rows_per_call) scan.rows_per_call = options.max_rows + 1;
  PlainCells padded;
  std::vector<Cell> views;
  Printer printer(options.format, records);
  return catalog->Scan(table, scan, [&](std::span<const Cell> cells) -> Result<bool> {
    padded.Clear();
    for (const Cell& cell : cells) {
      if (cell.row.size() > kMaxRowSize || cell.family.size() > kMaxFamilySize)
        return IoError("the server sent a cell that cannot be");
      padded.Add(cell, {.tags = true});
    }
    views.clear();
    for (size_t i = 0; i < padded.size(); ++i)
      views.push_back(padded.span()[i].ToCell({.tags = true}));
    for (const Cell& cell : counter.Admit<Cell>(views, std::mem_fn(&Cell::row))) {
      HB_TRY(printer.Add(cell));
    }
    HB_TRY(printer.Flush(out));
    return !counter.full();
  });
}

}  // namespace

Status Scan(const ScanOptions& options, OutputStream& out) {
  const Context context({}, options.stop);
  if (options.paths.empty() == options.table.empty())
    return UsageError("name either HFiles and their directories, or a table with --table");
  HB_ASSIGN(const CellMerge::Plan plan, PlanOf(options));
  const Cluster cluster(options.cluster);
  RowCounter counter(options.max_rows);
  std::unique_ptr<RecordExport> records;
  Buffer text;
  if (options.format == ScanFormat::kRecords) {
    HB_ASSIGN(records, StartRecordExport(options));
    if (options.text.header.value_or(false)) HB_TRY(records->printer.AppendHeader(text));
  }
  const bool shell = options.format == ScanFormat::kShell;
  HB_TRY(out.Write(shell ? kShellHeading : text.view()));
  HB_TRY(options.table.empty() ? ScanFiles(cluster, options, plan, counter, records.get(), out)
                               : ScanTable(cluster, options, plan, counter, records.get(), out));
  text.Assign(shell ? StrFormat("{} row(s)\n", counter.rows()) : "");
  if (records != nullptr) {
    HB_TRY(records->assembler->Finish(records->printer.SinkTo(text)));
    if (const std::string doubt = records->assembler->MappingWarning();
        options.warn && !doubt.empty())
      options.warn(doubt);
  }
  return out.Write(text.view());
}

}  // namespace hbulk
