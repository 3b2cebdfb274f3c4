#pragma once

#include <optional>
#include <vector>

#include "base/memory_plan.h"
#include "builder/huge_row.h"
#include "builder/row_merger.h"

namespace hbulk {

// The first two stages of writing sorted records. Claim divides the records into batches, and
// Expand turns each batch into cells, on any thread. A batch is whole rows, or a part of one huge
// row.
class RowBatcher {
 public:
  // The arguments must outlive the batcher.
  RowBatcher(SortedReader& reader, const DuplicateRules& policy, const MemoryPlan& memory);

  // As Pipeline::Source.
  Result<size_t> Claim(size_t slot);

  // Appends the slot's cells to `out`. Thread-safe across slots.
  Status Expand(size_t slot, std::span<PlainCells> out);

  uint64_t merged_records() const;
  uint64_t weight_claimed() const { return weight_claimed_; }

 private:
  struct Slot {
    RowMerger merger;
    SortedReader::Batch batch;
    // The batch's last row, if it had to be completed from the records that follow.
    RecordBuffer last_row;
    HugeRow::Part part;
    bool is_part = false;
    Array<Record> records;
    std::vector<RowCell> cells;
  };

  Result<size_t> ClaimRows(Slot& slot);
  Status AddToLastRow(Slot& slot, Record record);

  SortedReader& reader_;
  DuplicateRules policy_;
  const MemoryPlan& memory_;
  size_t batch_bytes_;
  std::vector<Slot> slots_;
  std::optional<HugeRow> huge_row_;
  uint64_t merged_in_huge_rows_ = 0;
  uint64_t weight_claimed_ = 0;
};

}  // namespace hbulk
