#include "store/read/slice_planner.h"

#include <algorithm>

#include "base/errors.h"

namespace hbulk {
namespace {

// A block counts as at least this many bytes of a slice, however small it is.
constexpr size_t kMinBlockCost = 16 * kKiB;

}  // namespace

Result<CellSpan> SharedBlock::Read(const OpenHFile& reader, ReadScratch& scratch) {
  const std::lock_guard lock(mutex_);
  if (!cells_.empty()) return cells_.span();
  PlainCells cells;
  HB_TRY(reader.ReadCells(handle_, scratch, cells).status());
  // A cell outside these bounds would belong to no slice that reads this block, and be lost.
  if (CompareKeys(cells.span().front().key(), low_.key()) < 0 ||
      CompareKeys(cells.span().back().key(), high_.key()) > 0) {
    return reader.Fault(handle_.offset, "the block's keys disagree with the index or the last key");
  }
  cells_ = std::move(cells);
  scratch.Trim();
  return cells_.span();
}

SlicePlanner::SlicePlanner(std::span<const StoreFile> files, std::string_view start_row,
                           std::string_view stop_row, size_t slice_bytes)
    : files_(files), slice_bytes_(slice_bytes) {
  if (!start_row.empty()) from_ = OwnedKey::FirstOf(start_row);
  if (!stop_row.empty()) stop_ = OwnedKey::FirstOf(stop_row);
}

void SlicePlanner::Start() {
  for (size_t file = 0; file < files_.size(); ++file) {
    const OpenHFile& reader = *files_[file].reader;
    if (reader.empty()) continue;
    OwnedKey start(reader.first_key());
    const auto raise = [&](Key bound) {
      if (CompareKeys(start.key(), bound) < 0) start.Set(bound);
    };
    if (!from_.empty()) raise(from_.key());
    if (files_[file].part) raise(OwnedKey::FirstOf(files_[file].part->from).key());
    if (CompareKeys(start.key(), reader.last_key()) <= 0) {
      cursors_.push_back({file, std::move(start)});
    }
  }
  merger_.emplace(PointersTo(cursors_), StartsEarlier());
}

bool SlicePlanner::HasMoreBlocks() const {
  return !merger_->done() && (stop_.empty() || CompareKeys(merger_->top().key(), stop_.key()) < 0);
}

Status SlicePlanner::TakeBlock(FileSlice& slice) {
  Cursor& cursor = merger_->top();
  const StoreFile& file = files_[cursor.file];
  if (!cursor.index) {
    HB_TRY(cursor.index.emplace(*file.reader).Seek(cursor.start.key(), scratch_));
    cursor.start = OwnedKey();
    if (file.shared_read_ahead_bytes > 0) cursor.lease = std::make_shared<ReadAheadLease>(file);
  }
  IndexCursor& index = *cursor.index;
  const BlockHandle handle = index.handle();
  OwnedKey low(index.key());
  HB_TRY(index.Next(scratch_));
  OwnedKey high(index.done() ? file.reader->last_key() : index.key());
  if (index.done() || (file.part && !file.part->to.empty() && high.key().row() > file.part->to)) {
    cursor.index.reset();
  }
  std::shared_ptr<ReadAheadLease> lease = cursor.lease;
  if (!cursor.index) cursor.lease.reset();
  merger_->Restore();
  slice.blocks.push_back(std::make_shared<SharedBlock>(cursor.file, handle, std::move(low),
                                                       std::move(high), std::move(lease)));
  slice.bytes += std::clamp(file.EstimateBlock(handle), kMinBlockCost, kMaxBlockSize);
  stored_bytes_ += handle.size;
  return {};
}

// Ends the slice before the next block. Returns false if the slice would then cover no keys.
bool SlicePlanner::ChooseEnd(FileSlice& slice) {
  const Key next = merger_->top().key();
  if (!from_.empty() && CompareKeys(next, from_.key()) <= 0) return false;
  within_row_ = !from_.empty() && next.row() == from_.key().row();
  slice.to = within_row_ ? OwnedKey(next) : OwnedKey::FirstOf(next.row());
  return true;
}

Result<bool> SlicePlanner::Next(FileSlice& slice) {
  if (!merger_) Start();
  if (done_) return false;
  slice.starts_within_row = within_row_;
  slice.bytes = 0;
  slice.blocks = std::move(unfinished_);
  unfinished_.clear();
  // Each block carried over from the last slice costs two binary searches, so a slice that carries
  // many takes enough new blocks to outweigh that cost.
  const size_t wanted = std::max(slice_bytes_, slice.blocks.size() * 8 * kKiB);
  while (HasMoreBlocks() && (slice.bytes < wanted || !ChooseEnd(slice))) HB_TRY(TakeBlock(slice));
  slice.from = std::move(from_);
  done_ = !HasMoreBlocks();
  if (done_) {
    slice.to = std::move(stop_);
    return true;
  }
  from_.Set(slice.to.key());
  std::ranges::copy_if(slice.blocks, std::back_inserter(unfinished_), [&](const auto& block) {
    return CompareKeys(block->high(), from_.key()) >= 0;
  });
  return true;
}

}  // namespace hbulk
