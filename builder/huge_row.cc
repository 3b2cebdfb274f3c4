#include "builder/huge_row.h"

#include "base/errors.h"

// A cell's key here sorts bytewise as HBase sorts cells:
//
//   u8 family | qualifier with 0 and 1 written as 1 1 and 1 2 | 0 | ~timestamp | ~type
//
// The payload is its Header, then qualifier, value and tags.

namespace hbulk {
namespace {

constexpr size_t kHeldWeight = 64 * kKiB;
constexpr size_t kPendingBytes = 64 * kKiB;

struct Header {
  uint64_t position;
  int64_t timestamp;
  uint32_t qualifier_size;
  uint16_t tags_size;
  CellType type;
  bool counts_as_record;
};

RowCell CellOf(Record record) {
  const auto header = LoadUnaligned<Header>(record.payload().data());
  const std::string_view bytes = record.payload().substr(sizeof(Header));
  const size_t value_end = bytes.size() - header.tags_size;
  return {.qualifier = bytes.substr(0, header.qualifier_size),
          .value = bytes.substr(header.qualifier_size, value_end - header.qualifier_size),
          .tags = bytes.substr(value_end),
          .timestamp = header.timestamp,
          .position = header.position,
          .family = static_cast<uint8_t>(record.key()[0]),
          .type = header.type,
          .counts_as_record = header.counts_as_record};
}

char* PutSortKey(char* to, const RowCell& cell) {
  to = PutBig<uint8_t>(to, cell.family);
  for (const uint8_t byte : cell.qualifier) {
    to = byte <= 1 ? PutBig<uint16_t>(to, 0x101 + byte) : Put(to, byte);
  }
  to = PutBig<int64_t>(Put(to, '\0'), ~cell.timestamp);
  return PutBig<uint8_t>(to, ~static_cast<uint8_t>(cell.type));
}

}  // namespace

HugeRow::HugeRow(std::string_view row, const DuplicateRules& policy, Resources resources)
    : row_(row),
      policy_(policy),
      sorter_(resources.WithMemory(resources.memory /
                                   (policy.format->deletes_follow_input_order() ? 2 : 1))) {
  if (policy.format->deletes_follow_input_order()) {
    resources.memory /= 2;
    by_timestamp_ = std::make_unique<Sorter>(std::move(resources));
  }
}

Status HugeRow::Add(Record record) {
  held_.Add(record);
  return held_.weight() < kHeldWeight ? Status() : UnpackHeld();
}

Status HugeRow::UnpackHeld() {
  if (held_.empty()) return {};
  Array<Record> records;
  for (size_t i = 0; i < held_.size(); ++i) records.Push(held_[i]);
  merged_records_ += policy_.UnpackContenders(records, cells_);
  for (const RowCell& cell : cells_) HB_TRY(AddCell(cell));
  held_.Clear(4 * kHeldWeight);
  return {};
}

Status HugeRow::AddCell(const RowCell& cell) {
  const size_t size = cell.qualifier.size() + cell.value.size() + cell.tags.size();
  char* to = pending_.Room(Key::kOverhead + sizeof(Header) + 2 * cell.qualifier.size() + size);
  char* const key_end =
      by_timestamp_ != nullptr ? PutDeleteResolver::PutKey(to, cell) : PutSortKey(to, cell);
  to = Put(key_end,
           Header{cell.position, cell.timestamp, static_cast<uint32_t>(cell.qualifier.size()),
                  static_cast<uint16_t>(cell.tags.size()), cell.type, cell.counts_as_record});
  to = PutBytes(PutPadded(PutPadded(to, cell.qualifier), cell.value), cell.tags);
  pending_.Commit(key_end, to, policy_.Rank(cell), sizeof(RowCell) + row_.size() + size);
  return pending_.bytes().size() < kPendingBytes ? Status() : Flush();
}

Status HugeRow::Flush() {
  HB_TRY((by_timestamp_ != nullptr ? *by_timestamp_ : sorter_).Add(pending_));
  pending_.Clear(4 * kPendingBytes);
  return {};
}

Status HugeRow::SettleDeletes() {
  HB_TRY(Flush());
  const std::unique_ptr<Sorter> by_timestamp = std::move(by_timestamp_);
  HB_ASSIGN(const std::unique_ptr<SortedReader> reader, by_timestamp->Read());
  PutDeleteResolver resolver(row_, policy_, std::bind_front(&HugeRow::AddCell, this));
  Status status;
  HB_TRY(reader->TakeWhile([&](Record record) {
    status = resolver.Add(CellOf(record));
    return status.ok();
  }));
  HB_TRY(status);
  HB_ASSIGN(const uint64_t merged, resolver.Finish());
  merged_records_ += merged;
  return {};
}

Status HugeRow::Next(size_t weight, Part& part) {
  if (reader_ == nullptr) {
    HB_TRY(UnpackHeld());
    if (by_timestamp_ != nullptr) HB_TRY(SettleDeletes());
    HB_TRY(Flush());
    HB_ASSIGN(reader_, sorter_.Read());
  }
  part.row_.Assign(row_);
  part.records_.Clear();
  part.continues_ = !pending_.empty();
  if (part.continues_) part.records_.Add(pending_[0]);
  HB_ASSIGN(const SortedReader::Batch batch, reader_->Next(weight));
  for (const Record record : batch.records) part.records_.Add(record);
  pending_.Clear();
  if (!batch.records.empty()) pending_.Add(batch.records.back());
  return {};
}

bool HugeRow::Part::Unpack(std::vector<RowCell>& cells) const {
  cells.clear();
  for (size_t i = 0; i < records_.size(); ++i) cells.push_back(CellOf(records_[i]));
  return continues_;
}

}  // namespace hbulk
