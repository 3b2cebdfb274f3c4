#pragma once

#include "hbulk/cell.h"
#include "hbulk/scan.h"
#include "records/arrow/arrow_module.h"
#include "records/mapping/row_assembler.h"
#include "records/text/record_printer.h"
#include "records/text/shell_text.h"

namespace hbulk {

// Where a scan's cells go, in any of its formats.
class ScanOutput {
 public:
  // Gathers some cells in their final form. Not thread-safe.
  class Part {
   public:
    // The cell's bytes must be padded.
    Status Add(const Cell& cell);
    // Writes what was gathered. Parts must flush one at a time, in the order of their cells.
    Status Flush();

   private:
    friend class ScanOutput;
    explicit Part(ScanOutput& output) : output_(output) {}

    ScanOutput& output_;
    ShellPrinter shell_;
    Buffer text_;
    std::unique_ptr<RowCollector> collector_;
    RowSink rows_;
  };

  // Writes any heading. The arguments must outlive the result. `has_tables_mapping` says that the
  // user has not chosen the columns, so that a record must not leave any out.
  static Result<std::unique_ptr<ScanOutput>> Start(const ScanOptions& options,
                                                   bool has_tables_mapping, OutputStream& out);

  // A row's cells may lie in two parts. If they make one record, the parts must also be filled one
  // at a time, in order.
  bool fills_in_order() const { return assembler_ != nullptr; }

  // The output must outlive the part.
  Result<std::unique_ptr<Part>> NewPart();

  // Call after the last part has flushed.
  Status Finish(uint64_t rows);

 private:
  ScanOutput(const ScanOptions& options, OutputStream& out) : options_(options), out_(out) {}
  Status StartColumns(ColumnarFormat format);
  Status StartText();
  Status AddToRecord(const Cell& cell, const RowSink& sink);

  const ScanOptions& options_;
  OutputStream& out_;
  bool needs_every_column_ = false;
  std::unique_ptr<RowAssembler> assembler_;  // Set for records.
  std::optional<RecordPrinter> printer_;     // Set for records in text.
  std::unique_ptr<ColumnarWriter> writer_;   // Set for Parquet, ORC and Arrow.
};

}  // namespace hbulk
