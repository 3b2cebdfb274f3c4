#pragma once

#include <string>
#include <vector>

#include "records/mapping/row_assembler.h"
#include "records/text/value_printer.h"

namespace hbulk {

// Prints rows of typed values as delimited text or as JSON Lines. Not thread-safe.
class RecordPrinter {
 public:
  // The format is TSV by default, and must not be kCells. `mapping` must outlive the printer.
  static Result<RecordPrinter> Create(const Mapping& mapping, const TextOptions& text);

  Status AppendHeader(Buffer& out);

  // Returns a sink that appends each row to `out`. The printer and `out` must outlive the sink.
  RowSink SinkTo(Buffer& out) {
    return [this, &out](std::span<const Value> row) { return AppendRow(row, out); };
  }

 private:
  struct Field {
    std::string prefix;  // What comes before the field.
    // A missing cell is an error, because no text would load back as a missing cell.
    bool needs_cell = false;
    bool fills_family = false;
  };

  RecordPrinter(const Mapping& mapping, const ValuePrinter::Style& style);
  Status AppendRow(std::span<const Value> row, Buffer& out);

  const Mapping& mapping_;
  ValuePrinter printer_;
  std::vector<Field> fields_;
};

}  // namespace hbulk
