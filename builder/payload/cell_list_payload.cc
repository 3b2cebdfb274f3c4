#include "builder/payload/cell_list_payload.h"

#include <algorithm>

#include "base/errors.h"
#include "records/mapping/mapping.h"

namespace hbulk {
namespace {

// A record grows to this weight at most, unless it is one cell. No cell packs to more than it
// weighs.
constexpr size_t kMaxSharedWeight = 16 * kKiB;

}  // namespace

Result<uint16_t> CellListPayload::Register(std::string_view family, bool has_tags) {
  HB_TRY(CheckFamily(family));
  const std::lock_guard lock(mutex_);
  const size_t number = std::ranges::find(families_, family, &Family::name) - families_.begin();
  if (number == kMaxFamilies) return TooManyFamiliesError();
  if (number == families_.size()) families_.push_back({std::string(family), {}});
  families_[number].layout.tags |= has_tags;
  return static_cast<uint16_t>(number);
}

Result<const CellListPayload::Packer::KnownFamily*> CellListPayload::Packer::FindFamily(
    const Cell& cell) {
  const bool has_tags = !cell.tags.empty();
  for (const KnownFamily& known : known_) {
    if (known.name == cell.family && known.has_tags == has_tags) return &known;
  }
  HB_ASSIGN(const uint16_t number, codec_->Register(cell.family, has_tags));
  known_.push_back(
      {std::string(cell.family), number, has_tags, codec_->timestamps_.EarliestFor(cell.family)});
  return &known_.back();
}

Status CellListPayload::Packer::Add(const Cell& cell, uint64_t position, RecordBuffer& out) {
  HB_TRY(CheckCell(cell));
  HB_ASSIGN(const KnownFamily* family, FindFamily(cell));
  HB_TRY(codec_->timestamps_.Check(cell.timestamp, family->earliest));
  const size_t weight = Weight(cell);
  if (weight_ == 0 || weight_ + weight > kMaxSharedWeight || position != next_position_ ||
      cell.row != std::string_view(key_, key_end_)) {
    Flush(out);
    key_ = out.Room(cell.row.size() + std::max(weight, kMaxSharedWeight));
    end_ = key_end_ = PutBytes(key_, cell.row);
    first_position_ = position;
  }
  char* to = PutVarint(PutVarint(end_, family->number), cell.qualifier.size());
  to = PutVarint(PutVarint(to, cell.value.size()), cell.tags.size());
  to = Put(Put(to, cell.timestamp), cell.type);
  end_ = PutBytes(PutBytes(PutBytes(to, cell.qualifier), cell.value), cell.tags);
  weight_ += weight;
  next_position_ = position + 1;
  return {};
}

void CellListPayload::Packer::Flush(RecordBuffer& out) {
  if (weight_ > 0) out.Commit(key_end_, end_, first_position_, std::exchange(weight_, 0));
}

void CellListPayload::Unpack(Record record, std::vector<RowCell>& cells) const {
  const char* from = record.payload().data();
  const char* const end = from + record.payload().size();
  const auto take = [&](size_t size) {
    return std::string_view(std::exchange(from, from + size), size);
  };
  for (uint64_t position = record.position(); from < end; ++position) {
    const auto family = static_cast<uint16_t>(TakeVarint(from));
    const size_t qualifier_size = TakeVarint(from);
    const size_t value_size = TakeVarint(from);
    const size_t tags_size = TakeVarint(from);
    const char* fixed = take(sizeof(int64_t) + 1).data();
    cells.push_back({.qualifier = take(qualifier_size),
                     .value = take(value_size),
                     .tags = take(tags_size),
                     .timestamp = LoadUnaligned<int64_t>(fixed),
                     .position = position,
                     .family = family,
                     .type = LoadUnaligned<CellType>(fixed + sizeof(int64_t)),
                     .counts_as_record = true});
  }
}

}  // namespace hbulk
