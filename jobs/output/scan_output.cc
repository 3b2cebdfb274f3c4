#include "jobs/output/scan_output.h"

#include "base/errors.h"
#include "base/memory_plan.h"
#include "base/text.h"
#include "hfile/open_hfile.h"
#include "records/arrow/cell_columns.h"
#include "records/arrow/columnar_format.h"
#include "records/text/cells_text.h"

namespace hbulk {

Status ScanOutput::Part::Add(const Cell& cell) {
  if (output_.options_.format == ScanFormat::kCount) return {};
  if (output_.assembler_ != nullptr) return output_.AddToRecord(cell, rows_);
  if (collector_ != nullptr) return collector_->Add(RowOfCell(cell));
  output_.options_.format == ScanFormat::kShell ? shell_.Append(cell, text_)
                                                : AppendCellsText(cell, text_);
  return {};
}

Status ScanOutput::Part::Flush() {
  if (collector_ != nullptr) return output_.writer_->Write(*collector_);
  Status status = output_.out_.Write(text_.view());
  text_.ClearAndTrim(4 * ReadScratch::kUsualBytes);
  return status;
}

Status ScanOutput::AddToRecord(const Cell& cell, const RowSink& sink) {
  HB_TRY(assembler_->Add(cell, sink));
  if (!needs_every_column_ || assembler_->passed_over().empty()) return {};
  return InputError(
      "the row {} has the column {}, which the table's mapping lacks; name the columns with "
      "--columns and --schema, or give --stored for every cell",
      Quote(cell.row), Quote(assembler_->passed_over()));
}

Result<std::unique_ptr<ScanOutput>> ScanOutput::Start(const ScanOptions& options,
                                                      bool has_tables_mapping, OutputStream& out) {
  std::unique_ptr<ScanOutput> output(new ScanOutput(options, out));
  output->needs_every_column_ = has_tables_mapping;
  const TextFormat format = options.text.format.value_or(TextFormat::kTsv);
  const std::optional<ColumnarFormat> columnar = ColumnarFormatOf(format);
  if (options.format == ScanFormat::kCellRows && !columnar)
    return UsageError("only Parquet, ORC and Arrow take a row for each cell");
  if (Computes(options.mapping)) return UsageError("a scan takes no expressions");
  if (options.format == ScanFormat::kRecords) {
    if (options.raw || options.versions > 1)
      return UsageError("a record holds one value of each column; leave out --raw and --versions");
    HB_ASSIGN(output->assembler_,
              RowAssembler::Create(options.mapping, columnar || format == TextFormat::kJsonLines));
  }
  const bool has_rows =
      options.format == ScanFormat::kRecords || options.format == ScanFormat::kCellRows;
  HB_TRY(columnar && has_rows ? output->StartColumns(*columnar) : output->StartText());
  return output;
}

Status ScanOutput::StartColumns(ColumnarFormat format) {
  TextOptions text = options_.text;
  const bool is_binary = SameName(text.charset, "binary");
  text.format.reset();
  if (is_binary) text.charset = TextOptions().charset;
  if (text != TextOptions())
    return UsageError(
        "Parquet, ORC and Arrow hold values, not text; leave out the options for text files");
  HB_ASSIGN(const Resources resources, ResolveResources(options_.resources));
  HB_ASSIGN(const ArrowModule* arrow, LoadArrowModule());
  // A writer holds a row group about twice. Spark and Hive make theirs 128 MiB.
  const size_t group_bytes = std::min(MemoryPlan(resources).decoder_bytes() / 2, 128 * kMiB);
  HB_ASSIGN(writer_,
            arrow->NewWriter(
                {.format = format,
                 .fields = assembler_ != nullptr ? assembler_->mapping().fields : CellColumns(),
                 .binary_in_base64 = assembler_ != nullptr,
                 .strings_as_bytes = is_binary && assembler_ != nullptr,
                 .group_bytes = group_bytes},
                out_));
  return {};
}

Status ScanOutput::StartText() {
  Buffer heading;
  if (options_.format == ScanFormat::kShell) heading.Append(kShellHeading);
  if (assembler_ != nullptr) {
    HB_ASSIGN(RecordPrinter printer, RecordPrinter::Create(assembler_->mapping(), options_.text));
    printer_.emplace(std::move(printer));
    if (options_.text.header.value_or(false)) HB_TRY(printer_->AppendHeader(heading));
  }
  return out_.Write(heading.view());
}

Result<std::unique_ptr<ScanOutput::Part>> ScanOutput::NewPart() {
  std::unique_ptr<Part> part(new Part(*this));
  if (printer_) part->rows_ = printer_->SinkTo(part->text_);
  if (writer_ != nullptr) {
    HB_ASSIGN(part->collector_, writer_->NewCollector());
    part->rows_ = std::bind_front(&RowCollector::Add, part->collector_.get());
  }
  return part;
}

Status ScanOutput::Finish(uint64_t rows) {
  HB_ASSIGN(const std::unique_ptr<Part> last, NewPart());
  if (options_.format == ScanFormat::kShell) last->text_.Append(StrFormat("{} row(s)\n", rows));
  if (options_.format == ScanFormat::kCount) last->text_.Append(StrFormat("{}\n", rows));
  if (assembler_ != nullptr) {
    HB_TRY(assembler_->Finish(last->rows_));
    if (const std::string doubt = assembler_->MappingWarning(); options_.warn && !doubt.empty())
      options_.warn(doubt);
  }
  HB_TRY(last->Flush());
  return writer_ != nullptr ? writer_->Finish() : Status();
}

}  // namespace hbulk
