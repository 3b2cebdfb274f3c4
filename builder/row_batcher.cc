#include "builder/row_batcher.h"

#include "base/errors.h"
#include "hbulk/interrupt.h"

namespace hbulk {

RowBatcher::RowBatcher(SortedReader& reader, const DuplicateRules& policy, const MemoryPlan& memory)
    : reader_(reader),
      policy_(policy),
      memory_(memory),
      batch_bytes_(memory.batch_bytes(policy.format->families().size())) {
  while (slots_.size() < Pipeline::SlotsFor(memory.threads())) {
    slots_.push_back({.merger = RowMerger(policy)});
  }
}

Result<size_t> RowBatcher::Claim(size_t slot_number) {
  Slot& slot = slots_[slot_number];
  if (huge_row_) {
    HB_TRY(huge_row_->Next(batch_bytes_, slot.part));
    slot.is_part = !slot.part.empty();
    if (slot.is_part) return slot.part.weight();
    merged_in_huge_rows_ += huge_row_->merged_records();
    huge_row_.reset();
  }
  slot.is_part = false;
  return ClaimRows(slot);
}

Result<size_t> RowBatcher::ClaimRows(Slot& slot) {
  HB_ASSIGN(SortedReader::Batch batch, reader_.Next(batch_bytes_));
  if (batch.records.empty()) return 0;
  weight_claimed_ += batch.weight;
  slot.last_row.Clear(batch_bytes_);

  const std::string_view row = batch.records.back().key();
  bool moved = false;
  Status status;
  const auto take = [&](Record record) {
    if (record.key() != row) return false;
    if (!std::exchange(moved, true)) {
      while (status.ok() && !batch.records.empty() && batch.records.back().key() == row) {
        status = AddToLastRow(slot, batch.records.back());
        batch.records = batch.records.first(batch.records.size() - 1);
      }
    }
    weight_claimed_ += record.weight();
    if (status.ok()) status = AddToLastRow(slot, record);
    return status.ok();
  };
  HB_TRY(reader_.TakeWhile(take));
  HB_TRY(status);
  slot.batch = std::move(batch);
  return slot.batch.weight + slot.last_row.weight();
}

// The order of a row's records does not matter, since cells are ordered by their positions.
Status RowBatcher::AddToLastRow(Slot& slot, Record record) {
  if (!huge_row_ && slot.last_row.weight() + record.weight() <= memory_.max_row_bytes()) {
    slot.last_row.Add(record);
    return {};
  }
  if (!huge_row_) {
    huge_row_.emplace(record.key(), policy_, memory_.side_sorter());
    for (size_t i = 0; i < slot.last_row.size(); ++i) HB_TRY(huge_row_->Add(slot.last_row[i]));
    slot.last_row.Clear();
  }
  HB_TRY(CheckInterrupt());
  return huge_row_->Add(record);
}

Status RowBatcher::Expand(size_t slot_number, std::span<PlainCells> out) {
  Slot& slot = slots_[slot_number];
  if (slot.is_part) {
    const bool continues = slot.part.Unpack(slot.cells);
    HB_TRY(slot.merger.AddSorted(slot.part.row(), continues ? slot.cells.data() : nullptr,
                                 std::span(slot.cells).subspan(continues ? 1 : 0), out));
    slot.part.Clear(4 * batch_bytes_);
    return {};
  }
  const SortedReader::Batch batch = std::move(slot.batch);
  HB_TRY(slot.merger.AddRows(batch.records, out));
  slot.records.Clear();
  for (size_t i = 0; i < slot.last_row.size(); ++i) slot.records.Push(slot.last_row[i]);
  return slot.merger.AddRows(slot.records, out);
}

uint64_t RowBatcher::merged_records() const {
  uint64_t total = merged_in_huge_rows_;
  for (const Slot& slot : slots_) total += slot.merger.merged_records();
  return total;
}

}  // namespace hbulk
