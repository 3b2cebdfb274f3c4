#include "hfile/open_hfile.h"

#include "base/errors.h"
#include "base/hot_loop.h"
#include "base/text.h"
#include "hfile/bloom_writer.h"

namespace hbulk {
namespace {

constexpr uint32_t kMaxIndexLevels = 64;
constexpr uint32_t kMaxBloomHashes = 256;

bool KeysAscend(const IndexBlock& index) {
  for (size_t i = 0; i < index.size(); ++i) {
    if (!Key::IsWellFormed(index.key(i))) return false;
    if (i > 0 && CompareKeys(Key(index.key(i - 1)), Key(index.key(i))) > 0) return false;
  }
  return true;
}

bool IsStoredType(CellType type) {
  const auto code = static_cast<uint8_t>(type);
  constexpr uint32_t kStored = 1 << 4 | 1 << 8 | 1 << 10 | 1 << 12 | 1 << 14;
  return code < 16 && (kStored >> code & 1) != 0;
}

HB_HOT_LOOP Status CheckCells(CellSpan cells) {
  for (size_t i = 0; i < cells.size(); ++i) {
    const Key key = cells[i].key();
    if (!IsStoredType(key.type())) [[unlikely]] {
      return CorruptError("the cell at {} has the unknown type {}", DescribeColumn(key.ToCell()),
                          static_cast<int>(key.type()));
    }
    if (i > 0 && CompareKeys(cells[i - 1].key(), key) > 0) [[unlikely]] {
      return CorruptError("the cells are out of order at {}", DescribeColumn(key.ToCell()));
    }
  }
  return {};
}

}  // namespace

Result<std::shared_ptr<const OpenHFile>> OpenHFile::Open(std::unique_ptr<RandomAccessFile> file) {
  HB_ASSIGN(Trailer trailer, Trailer::Read(*file));
  if (trailer.comparator.ends_with("MetaComparator") ||
      trailer.comparator.ends_with("MetaCellComparator")) {
    return UnsupportedError("{} belongs to hbase:meta, whose order of rows hbulk lacks",
                            file->name());
  }
  std::shared_ptr<OpenHFile> reader(new OpenHFile(std::move(file), std::move(trailer)));
  HB_TRY(reader->Load());
  return reader;
}

Status OpenHFile::Load() {
  const uint64_t trailer_offset = file_->size() - Trailer::kSize;
  if (trailer_.index_levels < 1 || trailer_.index_levels > kMaxIndexLevels ||
      trailer_.root_index_offset >= trailer_offset ||
      (trailer_.cells == 0) != (trailer_.root_index_entries == 0)) {
    return Fault(trailer_offset, "the trailer's figures for the index are impossible");
  }
  ReadScratch scratch;
  uint64_t offset = trailer_.root_index_offset;
  // Reads the next block, which `parse` must use up.
  const auto take = [&](std::optional<BlockType> type, const auto& parse) -> Status {
    HB_ASSIGN(const BlockHeader header, ReadBlock({offset}, type, scratch));
    ByteReader in(scratch.payload.view());
    HB_TRY(parse(header.type, in).Within(Place(*file_, offset)));
    if (!in.ok() || !in.done()) {
      return Fault(offset, StrFormat("the {} block is malformed, or disagrees with the trailer",
                                     BlockTypeName(header.type)));
    }
    offset = header.handle.end();
    return {};
  };
  HB_TRY(
      take(BlockType::kRootIndex, [&](BlockType, ByteReader& in) { return ParseRootIndex(in); }));
  HB_TRY(take(BlockType::kRootIndex, [&](BlockType, ByteReader& in) {
    meta_index_.TakeRoot(in, trailer_.meta_blocks);
    return Status();
  }));
  HB_TRY(take(BlockType::kFileInfo,
              [&](BlockType, ByteReader& in) { return ParseInfo(in.Bytes(in.rest().size())); }));
  while (offset < trailer_offset) {
    HB_TRY(take(std::nullopt,
                [&](BlockType type, ByteReader& in) { return ParseBloomMeta(type, in); }));
  }
  if (trailer_.compression == Compression::kZstd) {
    std::string start(kZstdMagic.size(), '\0');
    HB_TRY(file_->ReadAt(trailer_.root_index_offset + kBlockHeaderSize, start));
    if (start == kZstdMagic) trailer_.compression = Compression::kZstdHadoop;
  }
  if (!bloom_meta_) bloom_ = {Bloom::Kind::kNone};
  return {};
}

Status OpenHFile::ParseRootIndex(ByteReader& in) {
  root_index_.TakeRoot(in, trailer_.root_index_entries);
  if (trailer_.index_levels > 1) mid_key_ = MidKey{TakeHandle(in), in.Big<uint32_t>()};
  if (!KeysAscend(root_index_)) in.Fail();
  return {};
}

Status OpenHFile::ParseInfo(std::string_view payload) {
  using namespace info_key;  // NOLINT(google-build-using-namespace)
  HB_ASSIGN(info_, FileInfo::Decode(payload));
  format_.layout = {.tags = info_.Get(kLongestTags).has_value(),
                    .sequence_ids = info_.GetInteger<int32_t>(kCellVersion) == 1};
  format_.compressed_tags = info_.GetFlag(kTagsCompressed);

  const std::string_view encoding_name = info_.Get(kEncoding).value_or("NONE");
  const Result<Encoding> encoding = ParseEncoding(encoding_name);
  if (!encoding.ok()) {
    return UnsupportedError("the file has the encoding {}, which hbulk cannot read",
                            Quote(encoding_name));
  }
  format_.encoding = *encoding;

  // A filter of an unknown kind only costs speed, so it counts as none.
  if (const Result<Bloom> bloom = ParseBloom(info_.Get(kBloomType).value_or("NONE")); bloom.ok()) {
    bloom_ = {bloom->kind, info_.GetInteger<uint32_t>(kBloomPrefixSize).value_or(0)};
  }

  if (empty()) return {};
  const std::string_view last_key = info_.Get(kLastKey).value_or("");
  if (!Key::IsWellFormed(last_key)) return CorruptError("the file info has no sound last key");
  last_key_.Set(Key(last_key));
  return {};
}

Status OpenHFile::ParseBloomMeta(BlockType type, ByteReader& in) {
  if (type != BlockType::kBloomMeta && type != BlockType::kDeleteBloomMeta) {
    return CorruptError("a {} block has no place after the file info", BlockTypeName(type));
  }
  BloomMeta& meta = (type == BlockType::kBloomMeta ? bloom_meta_ : marker_bloom_meta_).emplace();
  if (in.Big<uint32_t>() != kBloomVersion) in.Fail();
  meta.byte_count = in.Big<uint64_t>();
  meta.hash_count = in.Big<uint32_t>();
  meta.hash_id = in.Big<uint32_t>();
  meta.key_count = in.Big<uint64_t>();
  meta.capacity = in.Big<uint64_t>();
  const auto chunks = in.Big<uint32_t>();
  in.Bytes(in.Vlong());
  meta.chunks.TakeRoot(in, chunks);
  const bool by_column = type == BlockType::kBloomMeta && bloom_.kind == Bloom::Kind::kRowColumn;
  if (meta.hash_count > kMaxBloomHashes || (by_column && !KeysAscend(meta.chunks))) in.Fail();
  return {};
}

Result<BlockHeader> OpenHFile::ReadBlock(BlockHandle handle, std::optional<BlockType> type,
                                         ReadScratch& scratch) const {
  HB_ASSIGN(const BlockHeader header,
            scratch.blocks.Read(*file_, trailer_.compression, handle, scratch.payload));
  if (type && header.type != *type) {
    return Fault(handle.offset, StrFormat("expected a {} block, but found a {} block",
                                          BlockTypeName(*type), BlockTypeName(header.type)));
  }
  return header;
}

Status OpenHFile::ReadIndex(BlockHandle handle, BlockType type, ReadScratch& scratch,
                            IndexBlock& index) const {
  HB_TRY(ReadBlock(handle, type, scratch).status());
  ByteReader in(scratch.payload.view());
  index.TakeInner(in);
  if (in.ok() && in.done() && !index.empty() && KeysAscend(index)) return {};
  return Fault(handle.offset, "the index block is malformed");
}

Result<BlockHeader> OpenHFile::ReadCells(BlockHandle handle, ReadScratch& scratch,
                                         PlainCells& cells) const {
  const BlockType type =
      format_.encoding == Encoding::kNone ? BlockType::kData : BlockType::kEncodedData;
  HB_ASSIGN(const BlockHeader header, ReadBlock(handle, type, scratch));
  Status status = DecodeCells(format_, scratch.payload, cells);
  if (status.ok()) status = CheckCells(cells.span());
  if (!status.ok()) return status.Within(Place(*file_, handle.offset));
  return header;
}

Status OpenHFile::Fault(uint64_t offset, std::string_view message) const {
  return CorruptError("{}: {}", Place(*file_, offset), message);
}

}  // namespace hbulk
