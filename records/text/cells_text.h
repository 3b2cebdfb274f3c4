// The `cells` format: a cell a line, in tab-separated fields, with bytes escaped as by Escape.
//
//   row | family | qualifier | timestamp | type | value | [tags]
//
// Only a cell that has tags has the last field, which lists them as TYPE:VALUE,TYPE:VALUE with a
// decimal type; a comma in a value is escaped.
#pragma once

#include <string>

#include "hbulk/cell.h"
#include "records/text/record_splitter.h"

namespace hbulk {

// Not thread-safe.
class CellsTextParser {
 public:
  // `cell` then views `fields` or this parser, until the next call. `text_size` bounds the sum of
  // the fields' sizes.
  Status Parse(Fields fields, size_t text_size, Cell& cell);

 private:
  Status ParseTags(std::string_view text);

  Buffer bytes_;
  std::string tags_;
};

// Appends the line. The cell's bytes must be padded.
void AppendCellsText(const Cell& cell, Buffer& out);

}  // namespace hbulk
