#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "hbulk/input/record_format.h"
#include "hbulk/jobs/output.h"

namespace hbulk {

// Says where the record at a position came from, for messages.
using Locator = std::function<std::string(uint64_t position)>;

// Makes plain cells from sorted records, applying the policy for duplicates. For one thread.
class RowMerger {
 public:
  // `format` and `locate` must outlive the merger.
  RowMerger(const RecordFormat& format, Duplicates duplicates, const Locator& locate)
      : format_(&format), duplicates_(duplicates), locate_(&locate) {}

  // Requires all the records of their rows. `out` has an element for each family.
  Status AddRows(std::span<const Record> records, std::span<PlainCells> out);

  // For part of a row that was sorted elsewhere, with the winner first among equal keys. `previous`
  // is the cell before these in that order, if any.
  Status AddSorted(std::string_view row, const RowCell* previous, std::span<const RowCell> cells,
                   std::span<PlainCells> out);

  uint64_t merged_records() const { return merged_records_; }

 private:
  Status AddRow(std::span<const Record> records, std::span<PlainCells> out);
  Status Conflict(std::string_view row, const RowCell& first, const RowCell& second) const;

  const RecordFormat* format_;
  Duplicates duplicates_;
  const Locator* locate_;
  std::vector<RowCell> cells_;
  std::vector<RowCell> sorted_;
  std::vector<std::pair<uint64_t, const RowCell*>> order_;
  uint64_t merged_records_ = 0;
};

}  // namespace hbulk
