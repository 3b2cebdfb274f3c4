#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "hfile/block_compressor.h"

namespace hbulk {

struct CutBlock {
  CellSpan cells;
  std::shared_ptr<CodecTrial> trial;  // Null in a file of one block, which is not worth a trial.
};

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

    std::vector<CutBlock> blocks;
    std::deque<PlainCells> copies;
  };

  explicit BlockCutter(size_t block_size) : block_size_(block_size) {}

  // Adds the blocks that `cells` complete to `out`, and keeps a copy of the cells left over.
  void Add(CellSpan cells, Output& out);

  // Ends the file, and its unfinished block if there is one.
  void Flush(Output& out);

 private:
  size_t CountForBlock(CellSpan cells) const;
  CellSpan TakeUnfinished(Output& out);
  void AddFullBlock(CellSpan cells, Output& out);

  size_t block_size_;
  PlainCells unfinished_;
  size_t full_blocks_ = 0;  // In this file.
  std::shared_ptr<CodecTrial> trial_;
};

}  // namespace hbulk
