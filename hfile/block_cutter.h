#pragma once

#include <deque>
#include <vector>

#include "hfile/plain_cells.h"

namespace hbulk {

// The first of the three steps that write a file; DataBlockMaker and FileAssembler follow.
//
// Divides a file's cells into blocks. The cuts depend on the cells alone, never on how they are
// batched: a block ends once it holds `block_size` plain bytes, but never between equal keys.
class BlockCutter {
 public:
  // Finished blocks. Most are views of the cells that were added; the ones that span two batches
  // are copies, kept here.
  struct Output {
    void Clear() {
      blocks.clear();
      copies.clear();
    }

    std::vector<CellSpan> blocks;
    std::deque<PlainCells> copies;
  };

  explicit BlockCutter(size_t block_size) : block_size_(block_size) {}

  // Adds the blocks that `cells` complete to `out`, and keeps a copy of the cells left over.
  void Add(CellSpan cells, Output& out);

  // Ends the unfinished block, if there is one, as the end of a file does.
  void Flush(Output& out);

 private:
  size_t CountForBlock(CellSpan cells) const;

  size_t block_size_;
  PlainCells unfinished_;
};

}  // namespace hbulk
