#include "hfile/index_cursor.h"

#include "base/errors.h"

namespace hbulk {
namespace {

size_t EntryFor(const IndexBlock& block, std::optional<Key> key) {
  if (!key) return 0;
  const size_t not_above =
      block.CountWhile([&](std::string_view entry) { return CompareKeys(Key(entry), *key) <= 0; });
  return std::max<size_t>(not_above, 1) - 1;
}

}  // namespace

IndexCursor::IndexCursor(const OpenHFile& reader)
    : reader_(&reader),
      inner_(reader.trailer().index_levels - 1),
      positions_(reader.trailer().index_levels) {}

Status IndexCursor::Seek(std::optional<Key> key, ReadScratch& scratch) {
  done_ = true;
  if (reader_->empty()) return {};
  positions_[0] = EntryFor(Block(0), key);
  HB_TRY(Descend(0, key, scratch));
  done_ = false;
  return {};
}

Status IndexCursor::Next(ReadScratch& scratch) {
  const BlockHandle previous = handle();
  done_ = true;
  for (size_t level = Depth(); level-- > 0;) {
    if (++positions_[level] == Block(level).size()) continue;
    HB_TRY(Descend(level, std::nullopt, scratch));
    // This also bounds the walk of an index whose blocks share children.
    if (handle().offset < previous.end()) {
      return reader_->Fault(handle().offset, "the index lists this block out of order");
    }
    done_ = false;
    break;
  }
  return {};
}

// Loads the blocks below the current entry of `level`.
Status IndexCursor::Descend(size_t level, std::optional<Key> key, ReadScratch& scratch) {
  for (; level + 1 < Depth(); ++level) {
    const BlockHandle child = Block(level).handle(positions_[level]);
    const BlockType type =
        level + 2 == Depth() ? BlockType::kLeafIndex : BlockType::kIntermediateIndex;
    HB_TRY(reader_->ReadIndex(child, type, scratch, inner_[level]));
    if (CompareKeys(Key(inner_[level].key(0)), Key(Block(level).key(positions_[level]))) != 0) {
      return reader_->Fault(child.offset, "the index block does not start at its parent's key");
    }
    positions_[level + 1] = EntryFor(inner_[level], key);
  }
  return {};
}

}  // namespace hbulk
