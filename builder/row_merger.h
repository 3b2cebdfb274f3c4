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

  // `records` must be sorted and hold whole rows. `out` has an element for each family.
  Status AddRows(std::span<const Record> records, std::span<PlainCells> out);

  // Adds part of a row whose cells are already sorted, with the winner first among equal keys.
  // `previous` is the cell just before `cells`, or null at the start of the row.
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
