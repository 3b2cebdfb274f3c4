#include "hfile/block.h"

#include <isa-l/crc.h>
#include <libdeflate.h>

#include <algorithm>

#include "base/byte_reader.h"
#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

struct TypeNames {
  std::string_view magic;
  std::string_view name;
};

constexpr std::array<TypeNames, kBlockTypeCount> kTypes = {{
    {"DATABLK*", "data"},
    {"DATABLKE", "encoded data"},
    {"IDXLEAF2", "leaf index"},
    {"BLMFBLK2", "bloom chunk"},
    {"METABLKc", "meta"},
    {"IDXINTE2", "intermediate index"},
    {"IDXROOT2", "root index"},
    {"FILEINF2", "file info"},
    {"BLMFMET2", "bloom meta"},
    {"DFBLMET2", "delete-family bloom meta"},
}};

enum ChecksumType : uint8_t { kNoChecksum, kCrc32, kCrc32c };

constexpr size_t kBytesPerChecksum = 16 * kKiB;

// Continues the CRC32C `crc`, which starts at zero.
uint32_t Crc32c(uint32_t crc, std::string_view bytes) {
  // ISA-L does not write to the bytes; its signature merely lacks the const.
  auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
  return ~crc32_iscsi(data, static_cast<int>(bytes.size()), ~crc);
}

Status VerifyChecksums(uint8_t type, size_t slice_size, std::string_view covered,
                       std::string_view checksums) {
  if (type > kCrc32c || slice_size < kBlockHeaderSize ||
      checksums.size() != 4 * DivideUp(covered.size(), slice_size)) {
    return CorruptError("the block header's checksum fields are damaged");
  }
  for (size_t i = 0; type != kNoChecksum && i < checksums.size() / 4; ++i) {
    const std::string_view slice = covered.substr(i * slice_size, slice_size);
    const uint32_t actual =
        type == kCrc32c ? Crc32c(0, slice) : libdeflate_crc32(0, slice.data(), slice.size());
    if (actual != LoadBig<uint32_t>(&checksums[4 * i])) {
      return CorruptError("the block does not match its checksum");
    }
  }
  return {};
}

}  // namespace

std::string_view BlockTypeName(BlockType type) { return kTypes[static_cast<size_t>(type)].name; }

std::string Place(const RandomAccessFile& file, uint64_t offset) {
  return StrFormat("{}, offset {}", file.name(), offset);
}

BlockWriter::BlockWriter(OutputStream& out, Compression compression, std::optional<int> level)
    : out_(out), compression_(compression), level_(level) {
  previous_offsets_.fill(-1);
}

Result<BlockHandle> BlockWriter::Write(BlockType type, std::string_view raw) {
  return WriteStored(type, codec_.Compress(compression_, level_, raw, storage_), raw.size());
}

Result<BlockHandle> BlockWriter::WriteStored(BlockType type, std::string_view stored,
                                             size_t raw_size) {
  const size_t covered = kBlockHeaderSize + stored.size();
  const size_t size = covered + 4 * DivideUp(covered, kBytesPerChecksum);
  if (std::max(size, raw_size) > kMaxBlockSize) {
    return InputError("a {} block would be over the limit of {}", BlockTypeName(type),
                      FormatSize(kMaxBlockSize));
  }
  int64_t& previous_offset = previous_offsets_[static_cast<size_t>(type)];

  std::array<char, kBlockHeaderSize> header_bytes{};
  char* to = PutBytes(header_bytes.data(), kTypes[static_cast<size_t>(type)].magic);
  to = PutBig<uint32_t>(to, size - kBlockHeaderSize);
  to = PutBig<uint32_t>(to, raw_size);
  to = PutBig<int64_t>(to, previous_offset);
  to = Put(to, kCrc32c);
  to = PutBig<uint32_t>(to, kBytesPerChecksum);
  const std::string_view header(header_bytes.data(), PutBig<uint32_t>(to, covered));

  constexpr size_t kFirstSlice = kBytesPerChecksum - kBlockHeaderSize;
  checksums_.Clear();
  checksums_.AppendBig<uint32_t>(Crc32c(Crc32c(0, header), stored.substr(0, kFirstSlice)));
  for (size_t at = kFirstSlice; at < stored.size(); at += kBytesPerChecksum) {
    checksums_.AppendBig<uint32_t>(Crc32c(0, stored.substr(at, kBytesPerChecksum)));
  }
  for (const std::string_view part : {header, stored, checksums_.view()}) HB_TRY(out_.Write(part));

  const BlockHandle handle{offset_, static_cast<uint32_t>(size)};
  previous_offset = static_cast<int64_t>(offset_);
  offset_ += size;
  raw_bytes_ += kBlockHeaderSize + raw_size;
  return handle;
}

Result<BlockHeader> BlockReader::Read(const RandomAccessFile& file, Compression compression,
                                      BlockHandle handle, Buffer& payload) {
  HB_ASSIGN(const BlockHeader header, Check(file, handle));
  HB_TRY(CheckFits(file, handle.offset, header.raw_size));
  const Status status = codec_.Decompress(compression, compressed_, header.raw_size, payload);
  if (!status.ok()) return status.Within(Place(file, handle.offset));
  return header;
}

Result<BlockHeader> BlockReader::Check(const RandomAccessFile& file, BlockHandle handle) {
  const auto fetch = [&](uint64_t size) -> Status {
    if (size < kBlockHeaderSize || size > kMaxBlockSize || handle.offset > file.size() ||
        size > file.size() - handle.offset) {
      return CorruptError("{}: a block of {} bytes cannot be here", Place(file, handle.offset),
                          size);
    }
    HB_TRY(CheckFits(file, handle.offset, size));
    return file.ReadAt(handle.offset, {stored_.Resize(size), size});
  };
  uint64_t size = handle.size;
  if (size == 0) {
    HB_TRY(fetch(kBlockHeaderSize));
    size = kBlockHeaderSize + LoadBig<uint32_t>(&stored_[8]);
  }
  HB_TRY(fetch(size));
  Result<BlockHeader> header = Unwrap({handle.offset, static_cast<uint32_t>(size)});
  if (!header.ok()) return header.status().Within(Place(file, handle.offset));
  return header;
}

Status BlockReader::CheckFits(const RandomAccessFile& file, uint64_t offset, size_t size) const {
  if (size <= max_size_) return {};
  return UsageError(
      "{}: this block of {} may take a tenth of the memory; give --memory {}M or more",
      Place(file, offset), FormatSize(size), DivideUp(11 * size, kMiB));
}

Result<uint32_t> PeekRawSize(const RandomAccessFile& file, uint64_t offset) {
  constexpr size_t kRawSizeField = 12;
  std::array<char, sizeof(uint32_t)> field{};
  HB_TRY(file.ReadAt(offset + kRawSizeField, field));
  return LoadBig<uint32_t>(field.data());
}

Result<BlockHeader> BlockReader::Unwrap(BlockHandle handle) {
  const std::string_view block = stored_.view();
  ByteReader fields(block);
  const auto* type = std::ranges::find(kTypes, fields.Bytes(8), &TypeNames::magic);
  if (type == kTypes.end()) return CorruptError("no block starts here");
  const size_t size = kBlockHeaderSize + fields.Big<uint32_t>();
  const BlockHeader header{.type = static_cast<BlockType>(type - kTypes.begin()),
                           .handle = handle,
                           .raw_size = fields.Big<uint32_t>(),
                           .previous_offset = fields.Big<int64_t>()};
  const auto checksum_type = fields.Big<uint8_t>();
  const size_t slice_size = fields.Big<uint32_t>();
  const size_t covered = fields.Big<uint32_t>();
  if (size != block.size() || covered < kBlockHeaderSize || covered > size ||
      header.raw_size > kMaxBlockSize) {
    return CorruptError("the block header's sizes are damaged");
  }
  HB_TRY(
      VerifyChecksums(checksum_type, slice_size, block.substr(0, covered), block.substr(covered)));
  compressed_ = block.substr(kBlockHeaderSize, covered - kBlockHeaderSize);
  return header;
}

}  // namespace hbulk
