#include "hbulk/store/slice_planner.h"

#include <algorithm>

#include "hbulk/base/errors.h"

namespace hbulk {
namespace {

// The index knows only stored sizes, so this goes by how much the file expands as a whole.
size_t EstimateDecodedSize(const FileReader& reader, BlockHandle handle) {
  constexpr double kUsualBlockSize = 64 * kKiB;
  const auto average = [&](std::string_view key) -> double {
    return reader.info().GetInteger<uint32_t>(key).value_or(0);
  };
  const double cell_size =
      average(info_key::kAverageKeySize) + average(info_key::kAverageValueSize);
  const double ratio = cell_size * static_cast<double>(reader.trailer().cells) /
                       static_cast<double>(reader.file().size());
  return static_cast<size_t>(
      std::clamp<double>(std::max(ratio, 1.0) * handle.size, kUsualBlockSize, kMaxBlockSize));
}

}  // namespace

Result<CellSpan> SharedBlock::Read(const FileReader& reader, ReadScratch& scratch) {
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
  return cells_.span();
}

SlicePlanner::SlicePlanner(std::span<const StoreFile> files, std::string_view start_row,
                           std::string_view stop_row, size_t slice_bytes)
    : files_(files), slice_bytes_(slice_bytes) {
  if (!start_row.empty()) from_ = OwnedKey::FirstOf(start_row);
  if (!stop_row.empty()) stop_ = OwnedKey::FirstOf(stop_row);
}

Status SlicePlanner::Start() {
  const std::optional<Key> from = from_.empty() ? std::nullopt : std::optional(from_.key());
  for (size_t file = 0; file < files_.size(); ++file) {
    const FileReader& reader = *files_[file].reader;
    if (reader.empty() || (from && CompareKeys(reader.last_key(), *from) < 0) ||
        (!stop_.empty() && CompareKeys(reader.first_key(), stop_.key()) >= 0)) {
      continue;
    }
    cursors_.push_back({file, IndexCursor(reader)});
    HB_TRY(cursors_.back().index.Seek(from, scratch_));
  }
  merger_.emplace(PointersTo(cursors_), StartsEarlier());
  return {};
}

bool SlicePlanner::HasMoreBlocks() const {
  return !merger_->done() &&
         (stop_.empty() || CompareKeys(merger_->top().index.key(), stop_.key()) < 0);
}

Status SlicePlanner::TakeBlock(FileSlice& slice) {
  Cursor& cursor = merger_->top();
  const FileReader& reader = *files_[cursor.file].reader;
  const BlockHandle handle = cursor.index.handle();
  OwnedKey low(cursor.index.key());
  HB_TRY(cursor.index.Next(scratch_));
  OwnedKey high(cursor.done() ? reader.last_key() : cursor.index.key());
  merger_->Restore();
  slice.blocks.push_back(
      std::make_shared<SharedBlock>(cursor.file, handle, std::move(low), std::move(high)));
  slice.bytes += EstimateDecodedSize(reader, handle);
  stored_bytes_ += handle.size;
  return {};
}

// Ends the slice before the next block, unless that would leave it no keys.
bool SlicePlanner::ChooseEnd(FileSlice& slice) {
  const Key next = merger_->top().index.key();
  if (!from_.empty() && CompareKeys(next, from_.key()) <= 0) return false;
  within_row_ = !from_.empty() && next.row() == from_.key().row();
  slice.to = within_row_ ? OwnedKey(next) : OwnedKey::FirstOf(next.row());
  return true;
}

Result<bool> SlicePlanner::Next(FileSlice& slice) {
  if (!merger_) HB_TRY(Start());
  if (done_) return false;
  slice.starts_within_row = within_row_;
  slice.bytes = 0;
  slice.blocks = std::move(unfinished_);
  unfinished_.clear();
  while (HasMoreBlocks() && (slice.bytes < slice_bytes_ || !ChooseEnd(slice)))
    HB_TRY(TakeBlock(slice));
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
