// The envelope of every block, with big-endian integers:
//
//    0  8 bytes of magic, naming the type
//    8  u32 size of the stored payload and the checksums
//   12  u32 size of the payload before compression
//   16  i64 offset of the previous block of this type, or -1
//   24  u8  checksum type: 0 none, 1 CRC32, 2 CRC32C
//   25  u32 bytes covered by each checksum
//   29  u32 size of this header and the stored payload
//   33  the stored payload, then a u32 checksum for each slice of header and payload
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "base/buffer.h"
#include "hbulk/file.h"
#include "hfile/codec.h"

namespace hbulk {

enum class BlockType : uint8_t {
  kData,
  kEncodedData,
  kLeafIndex,
  kBloomChunk,
  kMeta,
  kIntermediateIndex,
  kRootIndex,
  kFileInfo,
  kBloomMeta,
  kDeleteBloomMeta,
};
inline constexpr size_t kBlockTypeCount = 10;

inline constexpr size_t kBlockHeaderSize = 33;

// For a block as stored, decompressed or decoded.
inline constexpr size_t kMaxBlockSize = 512 * kMiB;

std::string_view BlockTypeName(BlockType type);

struct BlockHandle {
  uint64_t offset = 0;
  uint32_t size = 0;  // With header and checksums.

  uint64_t end() const { return offset + size; }
};

struct BlockHeader {
  BlockType type = BlockType::kData;
  BlockHandle handle;
  uint32_t raw_size = 0;
  int64_t previous_offset = -1;
};

// Appends blocks to a new file. Not thread-safe.
class BlockWriter {
 public:
  BlockWriter(OutputStream& out, Compression compression, std::optional<int> level);

  Result<BlockHandle> Write(BlockType type, std::string_view raw);

  // For a payload that was compressed elsewhere.
  Result<BlockHandle> WriteStored(BlockType type, std::string_view stored, size_t raw_size);

  uint64_t offset() const { return offset_; }

  // Headers and uncompressed payloads so far.
  uint64_t raw_bytes() const { return raw_bytes_; }

 private:
  OutputStream& out_;
  Compression compression_;
  std::optional<int> level_;
  Codec codec_;
  Buffer storage_;
  Buffer checksums_;
  uint64_t offset_ = 0;
  uint64_t raw_bytes_ = 0;
  std::array<int64_t, kBlockTypeCount> previous_offsets_{};
};

// Reads, checks and decompresses blocks of any file, reusing its buffers. Not thread-safe.
class BlockReader {
 public:
  // If the size in `handle` is zero, the block's header supplies it. Errors name file and offset.
  Result<BlockHeader> Read(const RandomAccessFile& file, Compression compression,
                           BlockHandle handle, Buffer& payload);

  // Reads a block as far as its checksums, without decompressing it.
  Result<BlockHeader> Check(const RandomAccessFile& file, BlockHandle handle);

  // Makes reads refuse a block larger than `bytes`, with the advice to give more memory.
  void LimitBlockSize(size_t bytes) { max_size_ = bytes; }

  // Frees the working memory if an unusual block has made it larger than `bytes`.
  void Trim(size_t bytes) { stored_.ClearAndTrim(bytes); }

 private:
  Result<BlockHeader> Unwrap(BlockHandle handle);
  Status CheckFits(const RandomAccessFile& file, uint64_t offset, size_t size) const;

  size_t max_size_ = kMaxBlockSize;
  Codec codec_;
  Buffer stored_;
  std::string_view compressed_;  // Within `stored_`.
};

// The size before compression that a block's header claims. It is unchecked, and only a hint.
Result<uint32_t> PeekRawSize(const RandomAccessFile& file, uint64_t offset);

// "file, offset N", as the context of an error.
std::string Place(const RandomAccessFile& file, uint64_t offset);

}  // namespace hbulk
