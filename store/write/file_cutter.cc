#include "store/write/file_cutter.h"

#include <algorithm>

#include "store/write/splits.h"

namespace hbulk {

// How many of `cells` belong in the open file.
size_t FileCutter::CountForFile(CellSpan cells) const {
  const size_t to_limit =
      cells.CountToReach(max_file_size_ - std::min(max_file_size_, file_bytes_));
  const std::string_view last_row = to_limit > 0 ? cells[to_limit - 1].key().row() : last_row_;
  return cells.CountWhile(
      [&](Key key) { return key.row() <= last_row && !IsPastRegion(key.row()); });
}

void FileCutter::Add(CellSpan cells, Output& out) {
  while (!cells.empty()) {
    if (file_bytes_ == 0) region_ = RegionOf(splits_, cells.front().key().row());
    const CellSpan taken = cells.First(CountForFile(cells));
    if (!taken.empty()) {
      blocks_.Add(taken, out.cut);
      out.placements.resize(out.cut.blocks.size(), {region_, false});
      file_bytes_ += taken.bytes().size();
      last_row_ = taken.back().key().row();
    }
    cells = cells.From(taken.size());
    if (!cells.empty()) EndFile(out);
  }
}

void FileCutter::EndFile(Output& out) {
  if (std::exchange(file_bytes_, 0) == 0) return;
  blocks_.Flush(out.cut);
  out.placements.push_back({region_, true});
}

}  // namespace hbulk
