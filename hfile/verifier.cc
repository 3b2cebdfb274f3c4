#include "hfile/verifier.h"

#include "base/errors.h"
#include "base/pipeline.h"
#include "hbulk/interrupt.h"
#include "hfile/bloom_reader.h"
#include "hfile/cell_stats.h"
#include "hfile/index_cursor.h"

namespace hbulk {
namespace {

constexpr size_t kBlocksPerItem = 16;

// What the ordered checks need to know of a data block.
struct BlockFacts {
  BlockHeader header;
  OwnedKey index_key;
  OwnedKey first;
  OwnedKey last;
  CellStats stats;
};

// The checks that need only one block. One for each slot.
class BlockChecker {
 public:
  BlockChecker(const OpenHFile& reader, const BlockLimits& limits)
      : reader_(reader), limits_(limits) {
    scratch_.blocks.LimitBlockSize(limits.largest);
    if (reader.bloom().kind != Bloom::Kind::kNone) {
      filters_.emplace_back(reader, *reader.bloom_meta(), BloomKeys(reader.bloom()));
    }
    if (const std::optional<BloomMeta>& meta = reader.marker_bloom_meta()) {
      filters_.emplace_back(reader, *meta, BloomKeys::FamilyMarkers());
    }
  }

  Status Check(BlockFacts& block) {
    std::unique_lock<std::mutex> turn;
    if (limits_.turn != nullptr) {
      const Result<uint32_t> size = PeekRawSize(reader_.file(), block.header.handle.offset);
      if (size.ok() && *size > limits_.usual) turn = std::unique_lock(*limits_.turn);
    }
    HB_TRY(CheckCells(block));
    scratch_.Trim();
    cells_.Clear(ReadScratch::kUsualBytes);
    return {};
  }

 private:
  Status CheckCells(BlockFacts& block) {
    const uint64_t offset = block.header.handle.offset;
    HB_ASSIGN(block.header, reader_.ReadCells(block.header.handle, scratch_, cells_));
    const CellSpan cells = cells_.span();
    block.first.Set(cells.front().key());
    block.last.Set(cells.back().key());
    block.stats = CellStats::Of(cells, reader_.format().layout);
    const std::string_view family = reader_.first_key().family();
    for (size_t i = 0; i < cells.size(); ++i) {
      if (!EqualPadded(cells[i].key().family(), family)) [[unlikely]] {
        return reader_.Fault(offset,
                             "the file holds more than one family, or its index starts wrong");
      }
    }
    for (BloomReader& filter : filters_) {
      if (filter.keys().markers_only() && block.stats.family_markers == 0) continue;
      filter.keys().Hash(cells, entries_);
      for (const BloomKeys::Entry entry : entries_) {
        const Key key = cells[entry.cell].key();
        HB_ASSIGN(const bool admitted, filter.MayContain(key, entry.hash, scratch_));
        if (!admitted) {
          return reader_.Fault(offset, "a bloom filter hides " + DescribeColumn(key.ToCell()));
        }
      }
    }
    return {};
  }

  const OpenHFile& reader_;
  BlockLimits limits_;
  std::vector<BloomReader> filters_;
  ReadScratch scratch_;
  PlainCells cells_;
  Array<BloomKeys::Entry> entries_;
};

// The checks between consecutive blocks, and of the file as a whole.
class SequenceChecker {
 public:
  explicit SequenceChecker(const OpenHFile& reader) : reader_(reader) {}

  Status Add(const BlockFacts& block) {
    const BlockHandle handle = block.header.handle;
    HB_TRY(CheckOtherBlocks(handle.offset));
    const int to_first = CompareKeys(block.index_key.key(), block.first.key());
    if (last_.empty() ? to_first != 0
                      : to_first > 0 || CompareKeys(last_.key(), block.index_key.key()) >= 0) {
      return reader_.Fault(handle.offset, "the block is out of order, or its key in the index is");
    }
    if (block.header.previous_offset != last_offset_) {
      return reader_.Fault(handle.offset, "the block does not point back to the one before it");
    }
    last_offset_ = static_cast<int64_t>(handle.offset);
    if (last_.empty()) first_offset_ = last_offset_;
    last_.Set(block.last.key());
    stats_.Add(block.stats);
    checked_through_ = handle.end();
    return {};
  }

  Status Finish() {
    const Trailer& trailer = reader_.trailer();
    HB_TRY(CheckOtherBlocks(trailer.root_index_offset));
    if (trailer.cells != stats_.cells || trailer.first_data_offset != first_offset_ ||
        trailer.last_data_offset != last_offset_ ||
        !reader_.ReadBlock({trailer.file_info_offset}, BlockType::kFileInfo, scratch_).ok()) {
      return reader_.Fault(reader_.file().size() - Trailer::kSize,
                           "the trailer's cell count or offsets disagree with the blocks");
    }
    if (const std::optional<OpenHFile::MidKey>& mid = reader_.mid_key()) {
      IndexBlock leaf;
      HB_TRY(reader_.ReadIndex(mid->leaf, BlockType::kLeafIndex, scratch_, leaf));
      if (mid->entry >= leaf.size()) {
        return reader_.Fault(trailer.root_index_offset, "the mid key is not in its leaf");
      }
    }
    const std::string_view wrong = FindWrongInfo();
    if (wrong.empty()) return {};
    return reader_.Fault(
        trailer.file_info_offset,
        StrFormat("{} in the file info is missing or disagrees with the cells", wrong));
  }

 private:
  // Reads the index, bloom and meta blocks that lie before `end`.
  Status CheckOtherBlocks(uint64_t end) {
    while (checked_through_ < end) {
      HB_ASSIGN(const BlockHeader header,
                reader_.ReadBlock({checked_through_}, std::nullopt, scratch_));
      if (header.type == BlockType::kData || header.type == BlockType::kEncodedData) {
        return reader_.Fault(checked_through_, "the index lacks this data block");
      }
      checked_through_ = header.handle.end();
    }
    return checked_through_ == end ? Status() : reader_.Fault(end, "two blocks overlap here");
  }

  // Returns the key of a file info entry that is missing or wrong, or "". HBase uses these entries
  // to skip files and seeks, so an entry that claims too little hides cells.
  std::string_view FindWrongInfo() const {
    using namespace info_key;  // NOLINT(google-build-using-namespace)
    const FileInfo& info = reader_.info();
    for (const std::string_view key : {kAverageKeySize, kAverageValueSize}) {
      if (!info.GetInteger<int32_t>(key)) return key;
    }
    if (last_.empty()) return {};
    if (reader_.last_key().bytes() != last_.key().bytes()) return kLastKey;
    const std::optional<FileInfo::TimeRange> range = info.GetTimeRange();
    if (range && (range->min > stats_.min_timestamp || range->max < stats_.max_timestamp)) {
      return kTimeRange;
    }
    if (info.GetInteger<int64_t>(kEarliestPut) > stats_.earliest_put) return kEarliestPut;
    if (info.GetInteger<uint64_t>(kFamilyMarkers).value_or(stats_.family_markers) !=
        stats_.family_markers) {
      return kFamilyMarkers;
    }
    if (info.GetInteger<uint32_t>(kLongestTags).value_or(0) < stats_.max_tags_size)
      return kLongestTags;
    if (reader_.format().layout.sequence_ids &&
        info.GetInteger<uint64_t>(kMaxCellSequenceId) < stats_.max_sequence_id) {
      return kMaxCellSequenceId;
    }
    return LastBloomKeyIsSound() ? "" : kLastBloomKey;
  }

  bool LastBloomKeyIsSound() const {
    if (reader_.bloom().kind == Bloom::Kind::kNone) return true;
    BloomKeys keys(reader_.bloom());
    const std::optional<std::string_view> recorded = reader_.info().Get(info_key::kLastBloomKey);
    return recorded ? *recorded == keys.Bytes(last_.key()) : !keys.by_column();
  }

  const OpenHFile& reader_;
  ReadScratch scratch_;
  CellStats stats_;
  OwnedKey last_;
  int64_t first_offset_ = -1;
  int64_t last_offset_ = -1;
  uint64_t checked_through_ = 0;
};

}  // namespace

Status VerifyFile(const OpenHFile& reader, size_t threads, const BlockLimits& limits) {
  Pipeline pipeline(threads);
  std::vector<std::vector<BlockFacts>> items(pipeline.slots());
  std::vector<std::optional<BlockChecker>> checkers(pipeline.slots());
  SequenceChecker sequence(reader);
  ReadScratch scratch;
  IndexCursor index(reader);
  HB_TRY(index.Seek(std::nullopt, scratch));
  pipeline.SetSource([&](size_t slot) -> Result<size_t> {
    items[slot].clear();
    while (!index.done() && items[slot].size() < kBlocksPerItem) {
      items[slot].push_back(
          {.header = {.handle = index.handle()}, .index_key = OwnedKey(index.key())});
      HB_TRY(index.Next(scratch));
    }
    return items[slot].size();
  });
  pipeline.AddParallel([&](size_t slot) -> Status {
    if (!checkers[slot]) checkers[slot].emplace(reader, limits);
    for (BlockFacts& block : items[slot]) HB_TRY(checkers[slot]->Check(block));
    return {};
  });
  pipeline.AddInOrder([&](size_t slot) -> Status {
    for (const BlockFacts& block : items[slot]) HB_TRY(sequence.Add(block));
    return {};
  });
  HB_TRY(pipeline.Run());
  return sequence.Finish();
}

CheckedFile::CheckedFile(std::unique_ptr<RandomAccessFile> file) : file_(std::move(file)) {}

Status CheckedFile::CheckUpTo(uint64_t end) const {
  const std::lock_guard lock(mutex_);
  while (checked_ < end && checked_ + Trailer::kSize < size()) {
    HB_TRY(CheckInterrupt());
    const Result<BlockHeader> header = blocks_.Check(*file_, {checked_});
    if (header.status().code() == Status::Code::kCorrupt)
      return CorruptError("{}; copy or build the file again", header.status().message());
    HB_TRY(header.status());
    checked_ = header->handle.end();
  }
  return {};
}

Status CheckedFile::ReadAt(uint64_t offset, std::span<char> to) const {
  // In short steps, the bytes that were just checked are still among those that the file read
  // ahead.
  constexpr size_t kStep = 128 * kKiB;
  for (size_t at = 0; at < to.size(); at += kStep) {
    const std::span<char> part = to.subspan(at, std::min(kStep, to.size() - at));
    HB_TRY(CheckUpTo(offset + at + part.size()));
    HB_TRY(file_->ReadAt(offset + at, part));
  }
  return {};
}

}  // namespace hbulk
