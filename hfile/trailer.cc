#include "hfile/trailer.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/buffer.h"
#include "base/delimited.h"
#include "base/errors.h"
#include "hfile/block.h"
#include "hfile/hfile.pb.h"

namespace hbulk {
namespace {

constexpr std::string_view kTrailerMagic = "TRABLK\"$";

// By their number in the file.
constexpr auto kCodecs = std::to_array<std::string_view>(
    {"LZO", "GZ", "NONE", "SNAPPY", "LZ4", "BZIP2", "ZSTD", "LZMA", "BROTLI"});

Result<Compression> CodecOf(uint32_t number) {
  if (number >= kCodecs.size())
    return CorruptError("the trailer names no known codec ({})", number);
  Result<Compression> compression = ParseCompression(kCodecs[number]);
  if (compression.ok()) return compression;
  return UnsupportedError(
      "the file is compressed with {}, which hbulk cannot read; change the family's COMPRESSION "
      "and let HBase run a major compaction",
      kCodecs[number]);
}

// `tail` is the last Trailer::kSize bytes of a file, or all of a shorter one.
Result<Trailer> Decode(std::string_view tail) {
  const uint32_t version = tail.size() < 4 ? 0 : LoadBig<uint32_t>(&tail[tail.size() - 4]);
  const uint32_t major = version & 0xFFFFFF;
  if (major != Trailer::kMajorVersion && major >= 1 && major < 16 && tail.contains(kTrailerMagic)) {
    return UnsupportedError(
        "this is an HFile v{}, and hbulk reads only v3; a major compaction in HBase 1.0 or later "
        "rewrites it",
        major);
  }
  ByteReader in(tail);
  if (major != Trailer::kMajorVersion || tail.size() != Trailer::kSize ||
      in.Bytes(8) != kTrailerMagic) {
    return CorruptError(
        "there is no HFile trailer; this is another kind of file, or was cut short");
  }
  pb::Trailer message;
  if (!TakeDelimited(in, message)) return CorruptError("the trailer is malformed");
  if (message.has_encryption_key() || message.has_key_namespace()) {
    return UnsupportedError("the file is encrypted, and hbulk cannot read encryption");
  }
  HB_ASSIGN(const Compression compression, CodecOf(message.codec()));
  return Trailer{.minor_version = version >> 24,
                 .file_info_offset = message.file_info_offset(),
                 .root_index_offset = message.root_index_offset(),
                 .index_bytes = message.index_bytes(),
                 .raw_bytes = message.raw_bytes(),
                 .root_index_entries = message.root_index_entries(),
                 .meta_blocks = message.meta_blocks(),
                 .cells = message.cells(),
                 .index_levels = message.index_levels(),
                 .first_data_offset = static_cast<int64_t>(message.first_data_offset()),
                 .last_data_offset = static_cast<int64_t>(message.last_data_offset()),
                 .comparator = message.comparator(),
                 .compression = compression};
}

}  // namespace

Result<Trailer> Trailer::Read(const RandomAccessFile& file) {
  std::string tail(std::min<uint64_t>(kSize, file.size()), '\0');
  const uint64_t offset = file.size() - tail.size();
  HB_TRY(file.ReadAt(offset, tail));
  return Decode(tail).Within(Place(file, offset));
}

std::string Trailer::Encode() const {
  pb::Trailer message;
  message.set_file_info_offset(file_info_offset);
  message.set_root_index_offset(root_index_offset);
  message.set_index_bytes(index_bytes);
  message.set_raw_bytes(raw_bytes);
  message.set_root_index_entries(root_index_entries);
  message.set_meta_blocks(meta_blocks);
  message.set_cells(cells);
  message.set_index_levels(index_levels);
  message.set_first_data_offset(first_data_offset);
  message.set_last_data_offset(last_data_offset);
  message.set_comparator(comparator);
  message.set_codec(std::ranges::find(kCodecs, HBaseName(compression)) - kCodecs.begin());

  Buffer head;
  head.Append(kTrailerMagic);
  AppendDelimited(message, head);
  std::string bytes(head.view());
  bytes.resize(kSize);
  PutBig<uint32_t>(&bytes[kSize - 4], minor_version << 24 | kMajorVersion);
  return bytes;
}

}  // namespace hbulk
