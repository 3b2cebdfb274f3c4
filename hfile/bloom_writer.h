// A filter's meta block, with big-endian integers:
//
//   u32 version 3 | u64 bytes in all chunks | u32 hashes a key | u32 hash id | u64 keys |
//   u64 capacity in keys | u32 chunks | vlong size | comparator name | the chunks as a root index
#pragma once

#include <span>

#include "hfile/bloom.h"
#include "hfile/index_block.h"

namespace hbulk {

inline constexpr uint32_t kBloomVersion = 3;

// Builds one filter of a file, sized as HBase would for 1% false positives. Chunks are written
// among the data as they fill. Not thread-safe.
class BloomWriter {
 public:
  BloomWriter(BlockWriter& blocks, BloomKeys keys);

  // `entries` are what BloomKeys::Hash made of `cells`, which follow all cells added before.
  Status Add(CellSpan cells, std::span<const BloomKeys::Entry> entries);

  // Writes the unfinished chunk, shrunk to suit the keys in it.
  Status WriteChunk();

  // Writes nothing if there were no keys.
  Status WriteMeta(BlockType type);

  bool empty() const { return key_count_ == 0; }
  std::string_view last_key() const { return last_key_.view(); }

 private:
  // Sets the waiting keys' bits. If the chunk has none yet, it gets `size` bytes.
  void SetBits(size_t size);

  BlockWriter& blocks_;
  BloomKeys keys_;
  uint32_t hash_count_;
  size_t chunk_capacity_;

  Array<BloomHash> waiting_;
  Buffer bits_;
  size_t chunk_keys_ = 0;
  Buffer first_key_;
  Buffer last_key_;
  IndexBlock chunks_;
  uint64_t key_count_ = 0;
  uint64_t capacity_ = 0;
  uint64_t byte_count_ = 0;
};

}  // namespace hbulk
