#include "hfile/block_cutter.h"

namespace hbulk {

// How many of `cells` belong in the block that starts with the unfinished cells.
size_t BlockCutter::CountForBlock(CellSpan cells) const {
  size_t count = cells.CountToReach(block_size_ - std::min(block_size_, unfinished_.byte_size()));
  const Key last = count > 0 ? cells[count - 1].key() : unfinished_.span().back().key();
  while (count < cells.size() && cells[count].key().bytes() == last.bytes()) ++count;
  return count;
}

void BlockCutter::Add(CellSpan cells, Output& out) {
  while (!cells.empty()) {
    const size_t count = CountForBlock(cells);
    // A block cannot end until the cell after it is known.
    const bool ends = count < cells.size();
    if (ends && unfinished_.empty()) {
      AddFullBlock(cells.First(count), out);
    } else {
      unfinished_.Add(cells.First(count));
      if (ends) AddFullBlock(TakeUnfinished(out), out);
    }
    cells = cells.From(count);
  }
}

void BlockCutter::Flush(Output& out) {
  if (!unfinished_.empty()) out.blocks.push_back({TakeUnfinished(out), trial_});
  full_blocks_ = 0;
  trial_.reset();
}

CellSpan BlockCutter::TakeUnfinished(Output& out) {
  std::swap(out.copies.emplace_back(), unfinished_);
  return out.copies.back().span();
}

void BlockCutter::AddFullBlock(CellSpan cells, Output& out) {
  if (full_blocks_++ % CodecTrial::kBlocksInRun == 0) trial_ = std::make_shared<CodecTrial>(cells);
  out.blocks.push_back({cells, trial_});
}

}  // namespace hbulk
