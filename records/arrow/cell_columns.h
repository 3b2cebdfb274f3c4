// The columns of a file that has a row for each cell.
#pragma once

#include <algorithm>
#include <array>
#include <functional>

#include "base/errors.h"
#include "base/text.h"
#include "hbulk/cell.h"
#include "records/value/schema.h"
#include "records/value/value.h"

namespace hbulk {

// `tags` is null if the cell has none, and is otherwise as an HFile stores them.
inline std::vector<Type> CellColumns() {
  return *ParseSchema(
      "row binary, family binary, qualifier binary, timestamp bigint, type string, value binary, "
      "tags binary");
}
using CellRow = std::array<Value, 7>;

inline CellRow RowOfCell(const Cell& cell) {
  const auto bytes = [](std::string_view text) { return Value::Text(text.empty() ? "" : text); };
  return {bytes(cell.row),
          bytes(cell.family),
          bytes(cell.qualifier),
          Value::Integer(cell.timestamp),
          Value::Text(CellTypeName(cell.type)),
          bytes(cell.value),
          cell.tags.empty() ? Value() : Value::Text(cell.tags)};
}

inline Result<Cell> CellOfRow(const CellRow& values) {
  const auto& [row, family, qualifier, timestamp, type, value, tags] = values;
  if (std::any_of(values.begin(), &tags, std::mem_fn(&Value::is_null)))
    return InputError("only a cell's tags may be null");
  const std::optional<CellType> parsed = ParseCellType(type.text());
  if (!parsed)
    return InputError("{} is not a type of cell, such as Put or Delete", Quote(type.text()));
  return Cell{row.text(), family.text(), qualifier.text(), timestamp.integer(),
              *parsed,    value.text(),  tags.text()};
}

}  // namespace hbulk
