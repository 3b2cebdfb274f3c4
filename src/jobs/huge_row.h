#pragma once

#include <memory>
#include <vector>

#include "hbulk/input/record_format.h"
#include "hbulk/jobs/output.h"
#include "hbulk/sort/sorter.h"

namespace hbulk {

// Puts in order the cells of a row that is too large to be sorted in a batch, even one larger than
// memory, by sending them through a sorter one cell to a record. Not thread-safe.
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

   private:
    friend class HugeRow;
    Buffer row_;
    RecordBuffer records_;
    bool continues_ = false;
  };

  // `format` must outlive this.
  HugeRow(std::string_view row, const RecordFormat& format, Duplicates duplicates,
          Resources resources)
      : row_(row), format_(format), duplicates_(duplicates), sorter_(std::move(resources)) {}

  std::string_view row() const { return row_; }

  Status Add(Record record);

  // Call after the last Add. Leaves `part` empty at the end.
  Status Next(size_t weight, Part& part);

 private:
  std::string row_;
  const RecordFormat& format_;
  Duplicates duplicates_;
  Sorter sorter_;
  std::unique_ptr<SortedReader> reader_;
  std::vector<RowCell> cells_;
  RecordBuffer pending_;  // First the records on their way in, then the last one handed out.
};

}  // namespace hbulk
