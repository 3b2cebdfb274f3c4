#pragma once

#include <memory>
#include <vector>

#include "builder/put_delete_resolver.h"
#include "sort/sorter.h"

namespace hbulk {

// Sorts the cells of a row that is too large for a batch, or even for memory. Each cell goes
// through a Sorter as a record of its own. Not thread-safe.
class HugeRow {
 public:
  // Some of the row's cells, in the order that RowMerger::AddSorted takes.
  class Part {
   public:
    bool empty() const { return records_.size() == (continues_ ? 1 : 0); }
    size_t weight() const { return records_.weight(); }
    std::string_view row() const { return row_.view(); }

    // Fills `cells`, which then view this part. If this returns true, the first of them is the last
    // cell of the previous part.
    bool Unpack(std::vector<RowCell>& cells) const;

    // See Array::ClearAndTrim.
    void Clear(size_t keep_bytes) { records_.Clear(keep_bytes); }

   private:
    friend class HugeRow;
    Buffer row_;
    RecordBuffer records_;
    bool continues_ = false;
  };

  HugeRow(std::string_view row, const DuplicateRules& policy, Resources resources);

  std::string_view row() const { return row_; }

  Status Add(Record record);

  // Call after the last Add. Leaves `part` empty at the end.
  Status Next(size_t weight, Part& part);

  // How many records were merged away before the cells were sorted. Call after Next.
  uint64_t merged_records() const { return merged_records_; }

 private:
  Status UnpackHeld();
  // Adds the cell to `by_timestamp_` if that exists, and otherwise to `sorter_`.
  Status AddCell(const RowCell& cell);
  Status Flush();
  Status SettleDeletes();

  std::string row_;
  DuplicateRules policy_;
  std::unique_ptr<Sorter> by_timestamp_;  // In the order that a PutDeleteResolver needs.
  Sorter sorter_;
  uint64_t merged_records_ = 0;
  std::unique_ptr<SortedReader> reader_;
  RecordBuffer held_;  // Records to unpack together, which drops most duplicates early.
  std::vector<RowCell> cells_;
  // Until Next is called, the records waiting for a sorter. After that, the last record handed out.
  RecordBuffer pending_;
};

}  // namespace hbulk
