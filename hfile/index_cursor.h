#pragma once

#include <optional>
#include <vector>

#include "hfile/open_hfile.h"

namespace hbulk {

// Walks a file's data blocks in order through its index, holding one index block of each level. The
// reader must outlive it. It is done() before the first Seek and after an error. Not thread-safe.
class IndexCursor {
 public:
  explicit IndexCursor(const OpenHFile& reader);

  // Moves to the block in which `key` would lie, or to the first block. The first cell at or after
  // `key` is in that block or starts the next.
  Status Seek(std::optional<Key> key, ReadScratch& scratch);

  Status Next(ReadScratch& scratch);

  bool done() const { return done_; }
  BlockHandle handle() const { return Block(Depth() - 1).handle(positions_.back()); }

  // The block's key in the index. It is not above the block's first key, and not below any key in
  // an earlier block. Valid until the cursor moves.
  Key key() const { return Key(Block(Depth() - 1).key(positions_.back())); }

 private:
  size_t Depth() const { return positions_.size(); }
  const IndexBlock& Block(size_t level) const {
    return level == 0 ? reader_->root_index() : inner_[level - 1];
  }
  Status Descend(size_t level, std::optional<Key> key, ReadScratch& scratch);

  const OpenHFile* reader_;
  std::vector<IndexBlock> inner_;
  std::vector<size_t> positions_;
  bool done_ = true;
};

}  // namespace hbulk
