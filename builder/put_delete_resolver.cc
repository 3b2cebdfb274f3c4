#include "builder/put_delete_resolver.h"

#include <array>

#include "base/errors.h"

namespace hbulk {

char* PutDeleteResolver::PutKey(char* to, const RowCell& cell) {
  to = PutBig<int64_t>(PutBig<uint8_t>(to, cell.family), cell.timestamp);
  return PutBytes(Put(to, !IsFamilyMarker(cell.type)), cell.qualifier);
}

Status PutDeleteResolver::Add(const RowCell& cell) {
  const bool new_group = group_ != std::pair(cell.family, cell.timestamp);
  if (new_group) HB_TRY(EndTimestamp());
  group_ = {cell.family, cell.timestamp};
  if (new_group || cell.qualifier != qualifier_) {
    qualifier_ = cell.qualifier;
    column_marker_ = kept_put_ = std::nullopt;
  }

  if (IsFamilyMarker(cell.type)) {
    if (family_marker_) return Drop(cell);
    // The cell's own bytes may be gone by the time that it is kept.
    static constexpr std::array<char, kPadding> kNothing{};
    family_marker_ = cell;
    family_marker_->qualifier = family_marker_->value = family_marker_->tags = {kNothing.data(), 0};
    return {};
  }
  const bool strict = policy_.duplicates == Duplicates::kError;
  if (cell.type != CellType::kPut) {
    if (strict && kept_put_) return Conflict(cell, *kept_put_, cell.position);
    column_marker_ = cell.position;
    return KeepMarker(cell, kept_put_.has_value());
  }
  if (strict && (column_marker_ || family_marker_)) {
    return Conflict(cell, cell.position,
                    family_marker_ ? family_marker_->position : *column_marker_);
  }
  if (column_marker_ || (family_marker_ && policy_.Rank(*family_marker_) < policy_.Rank(cell))) {
    return Drop(cell);
  }
  kept_put_ = cell.position;
  any_put_kept_ = true;
  return keep_(cell);
}

Result<uint64_t> PutDeleteResolver::Finish() {
  HB_TRY(EndTimestamp());
  return merged_records_;
}

Status PutDeleteResolver::EndTimestamp() {
  const bool lost = std::exchange(any_put_kept_, false);
  const std::optional<RowCell> marker = std::exchange(family_marker_, std::nullopt);
  return marker ? KeepMarker(*marker, lost) : Status();
}

Status PutDeleteResolver::KeepMarker(RowCell marker, bool lost) {
  if (lost && marker.timestamp-- == 0) return Drop(marker);
  return keep_(marker);
}

Status PutDeleteResolver::Drop(const RowCell& cell) {
  if (cell.counts_as_record) ++merged_records_;
  return {};
}

Status PutDeleteResolver::Conflict(const RowCell& cell, uint64_t put, uint64_t marker) const {
  return ConflictError(
      "{} is both put ({}) and deleted ({}) at one timestamp; to let input order decide, give "
      "--duplicates last or --duplicates first",
      DescribeColumn({row_, policy_.format->families()[cell.family].name, cell.qualifier}),
      (*policy_.locate)(put), (*policy_.locate)(marker));
}

}  // namespace hbulk
