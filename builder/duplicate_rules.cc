#include "builder/duplicate_rules.h"

#include <algorithm>

namespace hbulk {

// In a log of changes, a row's records mostly set the same columns in the same order. Comparing
// each record's i-th cell with the preferred record's i-th cell drops most losers before the sort.
uint64_t DuplicateRules::UnpackContenders(std::span<const Record> records,
                                          std::vector<RowCell>& cells) const {
  const auto [first, last] = std::ranges::minmax_element(records, {}, &Record::position);
  const Record preferred = duplicates == Duplicates::kLast ? *last : *first;
  cells.clear();
  format->Unpack(preferred, cells);
  const size_t rivals =
      duplicates == Duplicates::kError || format->deletes_follow_input_order() ? 0 : cells.size();
  uint64_t merged = 0;
  for (const Record record : records) {
    if (record.data() == preferred.data()) continue;
    const size_t start = cells.size();
    format->Unpack(record, cells);
    size_t kept = start;
    for (size_t i = 0; start + i < cells.size(); ++i) {
      const RowCell& cell = cells[start + i];
      if (i >= rivals || !cell.HasKeyOf(cells[i]) || Rank(cell) < Rank(cells[i])) {
        cells[kept++] = cell;
      } else if (cell.counts_as_record) {
        ++merged;
      }
    }
    cells.resize(kept);
  }
  return merged;
}

}  // namespace hbulk
