#include "hfile/index_writer.h"

#include <algorithm>

#include "base/errors.h"

namespace hbulk {
namespace {

// Without a minimum, keys larger than a block would add index levels without end.
constexpr size_t kMinFanOut = 16;

}  // namespace

Status IndexWriter::Add(BlockHandle data, Key key) {
  leaf_.Add(data, key.bytes());
  ++data_blocks_;
  return leaf_.InnerSize() >= block_size_ ? WriteLeaf() : Status();
}

Status IndexWriter::WriteInner(BlockType type, IndexBlock& block, IndexBlock& parent) {
  payload_.Clear();
  block.AppendAsInner(payload_);
  payload_bytes_ += payload_.size();
  HB_ASSIGN(const BlockHandle handle, blocks_.Write(type, payload_.view()));
  parent.Add(handle, block.key(0));
  block.Clear();
  return {};
}

Status IndexWriter::WriteLeaf() {
  data_blocks_through_leaf_.push_back(data_blocks_);
  return WriteInner(BlockType::kLeafIndex, leaf_, leaves_);
}

// HBase splits a region at this key: the handle of a leaf, and the number of an entry in it.
void IndexWriter::AppendMidKey(Buffer& root) const {
  const uint64_t middle = (data_blocks_ - 1) / 2;
  const size_t leaf = std::ranges::upper_bound(data_blocks_through_leaf_, middle) -
                      data_blocks_through_leaf_.begin();
  AppendHandle(leaves_.handle(leaf), root);
  root.AppendBig<uint32_t>(middle - (leaf == 0 ? 0 : data_blocks_through_leaf_[leaf - 1]));
}

Status IndexWriter::Finish(Trailer& trailer) {
  const IndexBlock* top = &leaf_;
  IndexBlock upper;
  trailer.index_levels = 1;
  if (!leaves_.empty()) {
    if (!leaf_.empty()) HB_TRY(WriteLeaf());
    top = &leaves_;
    trailer.index_levels = 2;
  }
  const uint64_t raw_bytes_before = blocks_.raw_bytes();
  while (top != &leaf_ && top->RootSize() > block_size_ && top->size() > kMinFanOut) {
    IndexBlock parent;
    IndexBlock block;
    for (size_t i = 0; i < top->size(); ++i) {
      block.Add(top->handle(i), top->key(i));
      if ((block.RootSize() >= block_size_ && block.size() >= kMinFanOut) || i + 1 == top->size()) {
        HB_TRY(WriteInner(BlockType::kIntermediateIndex, block, parent));
      }
    }
    upper = std::move(parent);
    top = &upper;
    ++trailer.index_levels;
  }

  payload_.Clear();
  top->AppendAsRoot(payload_);
  if (trailer.index_levels > 1) AppendMidKey(payload_);
  HB_ASSIGN(const BlockHandle root, blocks_.Write(BlockType::kRootIndex, payload_.view()));
  trailer.root_index_offset = root.offset;
  trailer.root_index_entries = static_cast<uint32_t>(top->size());
  trailer.index_bytes = payload_bytes_ + payload_.size();
  // HBase's total leaves out the blocks just written.
  trailer.raw_bytes -= blocks_.raw_bytes() - raw_bytes_before;
  return {};
}

}  // namespace hbulk
