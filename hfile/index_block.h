// Lists of (block, first key) pairs, in their two layouts. Integers are big-endian.
//
//   root:   (u64 offset | u32 size | vlong key size | key)...   The count is kept elsewhere.
//   inner:  u32 count | count + 1 u32 offsets into what follows | (u64 offset | u32 size | key)...
//
// The data index has inner blocks below its root in a large file. A bloom filter's list of chunks
// uses the root layout, and its keys need not be cell keys.
#pragma once

#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/byte_reader.h"
#include "hfile/block.h"

namespace hbulk {

class IndexBlock {
 public:
  size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  BlockHandle handle(size_t i) const { return entries_[i].handle; }

  // In padded memory.
  std::string_view key(size_t i) const {
    return {&keys_[entries_[i].key_offset], entries_[i].key_size};
  }

  void Add(BlockHandle handle, std::string_view key);
  void Clear();

  // The number of leading entries whose key satisfies `holds`, which must be true and then false.
  size_t CountWhile(const auto& holds) const {
    const auto test = [&](const Entry& entry) { return holds(key(&entry - entries_.data())); };
    return std::ranges::partition_point(entries_, test) - entries_.begin();
  }

  size_t RootSize() const { return root_size_; }
  size_t InnerSize() const { return 8 + 16 * size() + keys_.size(); }
  void AppendAsRoot(Buffer& out) const;
  void AppendAsInner(Buffer& out) const;

  // These replace the entries, and fail `in` if it is damaged.
  void TakeRoot(ByteReader& in, uint64_t count);
  void TakeInner(ByteReader& in);

 private:
  struct Entry {
    BlockHandle handle;
    size_t key_offset;
    size_t key_size;
  };

  std::vector<Entry> entries_;
  Buffer keys_;
  size_t root_size_ = 0;
};

void AppendHandle(BlockHandle handle, Buffer& out);
BlockHandle TakeHandle(ByteReader& in);

}  // namespace hbulk
