#pragma once

#include <memory>
#include <vector>

#include "hbulk/cell.h"
#include "records/value/value_printer.h"

namespace hbulk {

// A mapping in reverse: prints a record for each row, or for each cell that a field names. Cells
// that the mapping does not mention are passed over. Not thread-safe.
class RecordPrinter {
 public:
  // The format is TSV by default, and must not be kCells.
  static Result<std::unique_ptr<RecordPrinter>> Create(const MappingOptions& options,
                                                       const TextOptions& text);

  const Mapping& mapping() const { return mapping_; }
  Status AppendHeader(Buffer& out);
  // Cells must be Puts in HBase's order, one for each column, and padded.
  Status Add(const Cell& cell, Buffer& out);
  // Prints the row that is pending.
  Status Finish(Buffer& out);
  // Returns a warning if a mapped column got no cell while other cells were passed over, which
  // suggests a misspelt name. Otherwise returns an empty string.
  std::string MappingWarning() const;

 private:
  // A cell of the pending row. Its bytes are in `bytes_`.
  struct Held {
    size_t dynamic_column;  // An index into Mapping::dynamic_columns, or kFixed for a fixed column.
    size_t field;
    size_t start;
    size_t name_size;
    size_t value_size;
    int64_t timestamp;
  };
  static constexpr size_t kFixed = SIZE_MAX;

  RecordPrinter(Mapping mapping, const ValuePrinter::Style& style);
  void Hold(size_t dynamic_column, size_t field, std::string_view name, const Cell& cell);
  ValuePrinter::Entry EntryOf(const Held& held) const;
  Status PrintRow(Buffer& out);
  Status PrintRecord(int64_t timestamp, Buffer& out);
  std::string TimeText(int64_t timestamp) const;

  Mapping mapping_;
  ValuePrinter printer_;
  bool json_;
  bool any_bytes_;
  std::string_view null_advice_;
  // By field: a missing cell is an error, because no text would load back as a missing cell.
  std::vector<bool> needs_cell_;
  std::vector<std::string> prefixes_;                // What comes before each field.
  std::vector<bool> binary_;                         // By field.
  std::vector<const Mapping::DynamicColumn*> maps_;  // By field; null unless it fills a family.
  std::vector<uint8_t> filled_;                      // By column: whether it got a cell.
  std::string passed_over_;                          // The first unmapped column seen.
  Buffer row_;
  size_t next_column_ = 0;
  Buffer bytes_;
  std::vector<Held> held_;
  std::vector<std::string> key_values_;
  std::vector<std::string_view> values_;
  std::vector<ValuePrinter::Entry> entries_;
};

}  // namespace hbulk
