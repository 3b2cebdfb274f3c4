#include "hfile/file_assembler.h"

#include "base/errors.h"

namespace hbulk {

FileAssembler::FileAssembler(OutputStream& out, const FileOptions& options, CellLayout layout)
    : out_(out),
      options_(options),
      layout_(layout),
      blocks_(out, options.compression, options.level),
      index_(blocks_, options.index_block_size),
      bloom_(blocks_, BloomKeys(options.bloom)),
      marker_bloom_(blocks_, BloomKeys::FamilyMarkers()) {}

Status FileAssembler::Add(const DataBlock& block) {
  const Key first = block.cells.front().key();
  const bool opens_file = first_key_.empty();
  if (!opens_file && CompareKeys(last_key(), first) >= 0) {
    return InputError("the cells are out of order at {}", DescribeColumn(first.ToCell()));
  }
  const BlockType type =
      options_.encoding == Encoding::kNone ? BlockType::kData : BlockType::kEncodedData;
  HB_ASSIGN(const BlockHandle handle, blocks_.WriteStored(type, block.stored, block.raw_size));
  trailer_.last_data_offset = static_cast<int64_t>(handle.offset);
  if (opens_file) {
    trailer_.first_data_offset = trailer_.last_data_offset;
    first_key_.Set(first);
  }
  HB_TRY(index_.Add(handle, opens_file ? first : ShortKeyBetween(last_key(), first).key()));
  HB_TRY(bloom_.Add(block.cells, block.bloom_entries));
  HB_TRY(marker_bloom_.Add(block.cells, block.marker_entries));
  const Key last = block.cells.back().key();
  const bool continues = !opens_file && first.column() == last_key().column();
  const uint64_t versions = (continues ? last_versions_ : 0) + block.versions.first;
  last_versions_ = first.column() == last.column() ? versions : block.versions.last;
  most_versions_ = std::max({most_versions_, versions, block.versions.most});
  last_key_.Set(last);
  stats_.Add(block.stats);
  return {};
}

Status FileAssembler::Finish(int64_t create_time) {
  HB_TRY(bloom_.WriteChunk());
  HB_TRY(marker_bloom_.WriteChunk());
  HB_TRY(index_.Finish(trailer_));
  HB_TRY(blocks_.Write(BlockType::kRootIndex, "").status());  // There are no meta blocks to list.
  trailer_.file_info_offset = blocks_.offset();
  HB_TRY(blocks_.Write(BlockType::kFileInfo, Describe(create_time).Encode()).status());
  HB_TRY(bloom_.WriteMeta(BlockType::kBloomMeta));
  HB_TRY(marker_bloom_.WriteMeta(BlockType::kDeleteBloomMeta));
  trailer_.cells = stats_.cells;
  trailer_.raw_bytes += blocks_.raw_bytes() + Trailer::kSize;
  trailer_.compression = options_.compression;
  return out_.Write(trailer_.Encode());
}

FileInfo FileAssembler::Describe(int64_t create_time) const {
  using namespace info_key;  // NOLINT(google-build-using-namespace)
  FileInfo info;
  const uint64_t divisor = std::max<uint64_t>(stats_.cells, 1);
  info.SetInteger<int32_t>(kAverageKeySize, stats_.key_bytes / divisor);
  info.SetInteger<int32_t>(kAverageValueSize, stats_.value_bytes / divisor);
  info.SetInteger<int64_t>(kCreateTime, create_time);
  info.SetInteger<int64_t>(kFamilyMarkers, stats_.family_markers);
  info.SetInteger<int64_t>(kEarliestPut, stats_.earliest_put);
  info.SetTimeRange({stats_.min_timestamp, stats_.max_timestamp});
  if (!last_key_.empty()) info.Set(kLastKey, last_key().bytes());
  if (options_.encoding != Encoding::kNone) info.Set(kEncoding, HBaseName(options_.encoding));
  if (layout_.tags) {
    info.SetInteger<int32_t>(kLongestTags, stats_.max_tags_size);
    info.SetFlag(kTagsCompressed, false);
  }
  if (!bloom_.empty()) {
    info.Set(kBloomType, HBaseName(options_.bloom.kind));
    info.Set(kLastBloomKey, bloom_.last_key());
    if (options_.bloom.kind == Bloom::Kind::kRowPrefix) {
      info.SetInteger<int32_t>(kBloomPrefixSize, options_.bloom.prefix_size);
    }
  }
  if (layout_.sequence_ids) {
    info.SetInteger<int32_t>(kCellVersion, 1);
    info.SetInteger<int64_t>(kMaxCellSequenceId, stats_.max_sequence_id);
    info.SetInteger<int64_t>(kFileSequenceId, stats_.max_sequence_id);
  } else {
    // HBase's own bulk writer records these entries. They make HBase give every cell the sequence
    // id of the load, so a file whose cells have their own ids must not have them.
    info.SetInteger<int64_t>(kBulkLoadTime, create_time);
    info.Set(kBulkLoadSource, "hbulk");
    info.SetFlag(kMajorCompaction, true);
    info.SetFlag(kExcludeFromMinor, false);
  }
  return info;
}

}  // namespace hbulk
