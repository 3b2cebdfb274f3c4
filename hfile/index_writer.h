#pragma once

#include <vector>

#include "hfile/index_block.h"
#include "hfile/key.h"
#include "hfile/trailer.h"

namespace hbulk {

// Builds the tree over a file's data blocks. Leaves are written among the data as they fill, so the
// memory held is one leaf and one entry for each leaf. Not thread-safe.
class IndexWriter {
 public:
  IndexWriter(BlockWriter& blocks, size_t block_size) : blocks_(blocks), block_size_(block_size) {}

  // Call after writing each data block. `key` is above every key before the block and not above the
  // block's first; for the first block it is exactly the first key.
  Status Add(BlockHandle data, Key key);

  // Writes the last leaf, the levels above and the root, and fills in the trailer's index fields.
  Status Finish(Trailer& trailer);

 private:
  Status WriteInner(BlockType type, IndexBlock& block, IndexBlock& parent);
  Status WriteLeaf();
  void AppendMidKey(Buffer& root) const;

  BlockWriter& blocks_;
  size_t block_size_;
  IndexBlock leaf_;
  IndexBlock leaves_;
  std::vector<uint64_t> data_blocks_through_leaf_;
  uint64_t data_blocks_ = 0;
  uint64_t payload_bytes_ = 0;
  Buffer payload_;
};

}  // namespace hbulk
