// Compares records with a table, cell by cell.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hbulk/build.h"

namespace hbulk {

// Each count is of columns of a row. The newest values are compared, and timestamps are not.
struct Differences {
  struct Example {
    std::string row;
    std::string family;
    std::string qualifier;
    // The starts of the two values. A side that lacks the column has none.
    std::optional<std::string> input;
    std::optional<std::string> table;
  };

  uint64_t total() const { return changed + only_in_input + only_in_table; }

  uint64_t same = 0;
  uint64_t changed = 0;
  uint64_t only_in_input = 0;
  uint64_t only_in_table = 0;
  uint64_t rows = 0;              // The rows that have any difference.
  std::vector<Example> examples;  // The first few of each kind, in order.
};

struct DiffSummary {
  BuildSummary input;
  Differences differences;
  bool scanned = false;  // The table was read through the servers, and not from a snapshot's files.
  double seconds = 0;
};

// Compares `options.input` with `options.table`. If `options.output` names a directory, it gets the
// Puts and delete markers that make the table equal the input.
Result<DiffSummary> Diff(const BuildOptions& options);

}  // namespace hbulk
