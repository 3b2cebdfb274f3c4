#pragma once

#include <span>
#include <string>
#include <vector>

#include "builder/put_delete_resolver.h"

namespace hbulk {

// Makes plain cells from sorted records, applying the policy for duplicates. For one thread.
class RowMerger {
 public:
  explicit RowMerger(const DuplicateRules& policy) : policy_(policy) {}

  // Requires all the records of their rows. `out` has an element for each family.
  Status AddRows(std::span<const Record> records, std::span<PlainCells> out);

  // For part of a row that was sorted elsewhere, with the winner first among equal keys. `previous`
  // is the cell before these in that order, if any.
  Status AddSorted(std::string_view row, const RowCell* previous, std::span<const RowCell> cells,
                   std::span<PlainCells> out);

  uint64_t merged_records() const { return merged_records_; }

 private:
  Status AddRow(std::span<const Record> records, std::span<PlainCells> out);
  Status SettleDeletes(std::string_view row);
  Status Conflict(std::string_view row, const RowCell& first, const RowCell& second) const;

  DuplicateRules policy_;
  std::vector<RowCell> cells_;
  std::vector<RowCell> sorted_;
  std::vector<std::pair<uint64_t, const RowCell*>> order_;
  RecordBuffer by_timestamp_;
  Array<Record> contenders_;
  uint64_t merged_records_ = 0;
};

}  // namespace hbulk
