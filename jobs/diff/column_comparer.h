#pragma once

#include <functional>

#include "hbulk/cell.h"
#include "hbulk/diff.h"

namespace hbulk {

// Compares an input with a table, a column at a time, and makes the cells that would make the table
// equal the input. It depends only on the cells passed to it.
class ColumnComparer {
 public:
  // `delta` may be empty.
  explicit ColumnComparer(std::function<Status(const Cell&)> delta) : delta_(std::move(delta)) {}

  // Cells must come in HBase's order. Each side gives at most one Put for a column. The table also
  // gives its delete markers, which a new Put has to be newer than.
  Status Add(const Cell& cell, bool is_input);

  // Call once, after the last cell.
  Result<Differences> Finish();

 private:
  struct Put {
    int64_t timestamp = 0;
    std::string value;
    std::string tags;
  };

  Status EndColumn();
  void Count(uint64_t& kind);

  std::function<Status(const Cell&)> delta_;
  Differences differences_;
  std::string row_;
  std::string family_;
  std::string qualifier_;
  bool row_differs_ = false;
  std::optional<Put> input_;
  std::optional<Put> table_;
  // The newest timestamps of the markers for the current family and column.
  int64_t family_marked_ = -1;
  int64_t column_marked_ = -1;
};

}  // namespace hbulk
