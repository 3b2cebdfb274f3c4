#pragma once

#include <memory>
#include <optional>

#include "hfile/bloom.h"
#include "hfile/encoding.h"
#include "hfile/file_info.h"
#include "hfile/index_block.h"
#include "hfile/trailer.h"

namespace hbulk {

// What a bloom filter's meta block says; see bloom_writer.h.
struct BloomMeta {
  uint64_t byte_count = 0;
  uint32_t hash_count = 0;
  uint32_t hash_id = 0;
  uint64_t key_count = 0;
  uint64_t capacity = 0;
  IndexBlock chunks;
};

// One thread's working memory for reading blocks, of any number of files.
struct ReadScratch {
  // Frees what an unusually large block has left behind.
  void Trim() {
    blocks.Trim(kUsualBytes);
    payload.ClearAndTrim(kUsualBytes);
  }

  static constexpr size_t kUsualBytes = 512 * kKiB;
  BlockReader blocks;
  Buffer payload;
};

// An open HFile: its trailer and load-on-open section, and access to its other blocks. It trusts
// nothing in the file, and its errors name the file and an offset. Immutable, so thread-safe.
class OpenHFile {
 public:
  static Result<std::shared_ptr<const OpenHFile>> Open(std::unique_ptr<RandomAccessFile> file);

  const RandomAccessFile& file() const { return *file_; }
  const Trailer& trailer() const { return trailer_; }
  const FileInfo& info() const { return info_; }
  const BlockFormat& format() const { return format_; }
  const IndexBlock& root_index() const { return root_index_; }
  const IndexBlock& meta_index() const { return meta_index_; }

  // The leaf, and the entry in it, at which HBase would split. Absent with one index level.
  struct MidKey {
    BlockHandle leaf;
    uint32_t entry = 0;
  };
  const std::optional<MidKey>& mid_key() const { return mid_key_; }

  Bloom bloom() const { return bloom_; }
  const std::optional<BloomMeta>& bloom_meta() const { return bloom_meta_; }
  const std::optional<BloomMeta>& marker_bloom_meta() const { return marker_bloom_meta_; }

  // Settings that would write a file like this one. The block sizes are the defaults.
  FileOptions options() const {
    return {.compression = trailer_.compression, .encoding = format_.encoding, .bloom = bloom_};
  }

  bool empty() const { return root_index_.empty(); }

  // These two require !empty().
  Key first_key() const { return Key(root_index_.key(0)); }
  Key last_key() const { return last_key_.key(); }

  // Leaves the payload in `scratch`. Fails if `type` is given and the block has another.
  Result<BlockHeader> ReadBlock(BlockHandle handle, std::optional<BlockType> type,
                                ReadScratch& scratch) const;

  // Reads a leaf or intermediate block. On success it has entries, and their keys are in order.
  Status ReadIndex(BlockHandle handle, BlockType type, ReadScratch& scratch,
                   IndexBlock& index) const;

  // Reads a data block. On success it has cells, they are in order, and HBase knows their types.
  Result<BlockHeader> ReadCells(BlockHandle handle, ReadScratch& scratch, PlainCells& cells) const;

  // A kCorrupt error at `offset`.
  Status Fault(uint64_t offset, std::string_view message) const;

 private:
  OpenHFile(std::unique_ptr<RandomAccessFile> file, Trailer trailer)
      : file_(std::move(file)), trailer_(std::move(trailer)) {}

  Status Load();
  Status ParseRootIndex(ByteReader& in);
  Status ParseInfo(std::string_view payload);
  Status ParseBloomMeta(BlockType type, ByteReader& in);

  std::unique_ptr<RandomAccessFile> file_;
  Trailer trailer_;
  FileInfo info_;
  BlockFormat format_;
  IndexBlock root_index_;
  IndexBlock meta_index_;
  std::optional<MidKey> mid_key_;
  OwnedKey last_key_;
  Bloom bloom_{Bloom::Kind::kNone};
  std::optional<BloomMeta> bloom_meta_;
  std::optional<BloomMeta> marker_bloom_meta_;
};

}  // namespace hbulk
