#include "hbulk/jobs/huge_row.h"

#include "hbulk/base/errors.h"

// A cell's key here sorts bytewise as HBase sorts cells:
//
//   u8 family | qualifier with 0 and 1 written as 1 1 and 1 2 | 0 | ~timestamp | ~type
//
// The payload is its Header, then qualifier, value and tags.

namespace hbulk {
namespace {

constexpr size_t kPendingBytes = 64 * kKiB;

struct Header {
  uint64_t position;
  uint32_t qualifier_size;
  uint16_t tags_size;
  bool counts_as_record;
};

char* PutSortKey(char* to, const RowCell& cell) {
  to = PutBig<uint8_t>(to, cell.family);
  for (const uint8_t byte : cell.qualifier) {
    to = byte <= 1 ? PutBig<uint16_t>(to, 0x101 + byte) : Put(to, byte);
  }
  to = PutBig<int64_t>(Put(to, '\0'), ~cell.timestamp);
  return PutBig<uint8_t>(to, ~static_cast<uint8_t>(cell.type));
}

}  // namespace

Status HugeRow::Add(Record record) {
  cells_.clear();
  format_.Unpack(record, cells_);
  for (const RowCell& cell : cells_) {
    const size_t size = cell.qualifier.size() + cell.value.size() + cell.tags.size();
    char* key_end = PutSortKey(
        pending_.Room(Key::kOverhead + sizeof(Header) + 2 * cell.qualifier.size() + size), cell);
    char* to = Put(key_end, Header{cell.position, static_cast<uint32_t>(cell.qualifier.size()),
                                   static_cast<uint16_t>(cell.tags.size()), cell.counts_as_record});
    to = PutBytes(PutPadded(PutPadded(to, cell.qualifier), cell.value), cell.tags);
    const bool last_wins = duplicates_ == Duplicates::kLast;
    pending_.Commit(key_end, to, last_wins ? Record::kMaxPosition - cell.position : cell.position,
                    sizeof(RowCell) + row_.size() + size);
  }
  if (pending_.bytes().size() < kPendingBytes) return {};
  HB_TRY(sorter_.Add(pending_));
  pending_.Clear();
  return {};
}

Status HugeRow::Next(size_t weight, Part& part) {
  if (reader_ == nullptr) {
    HB_TRY(sorter_.Add(pending_));
    pending_.Clear();
    HB_ASSIGN(reader_, sorter_.Read());
  }
  part.row_.Assign(row_);
  part.records_.Clear(4 * weight);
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
  for (size_t i = 0; i < records_.size(); ++i) {
    const std::string_view key = records_[i].key();
    const auto header = Load<Header>(records_[i].payload().data());
    const std::string_view bytes = records_[i].payload().substr(sizeof(Header));
    const size_t value_end = bytes.size() - header.tags_size;
    cells.push_back(
        {.qualifier = bytes.substr(0, header.qualifier_size),
         .value = bytes.substr(header.qualifier_size, value_end - header.qualifier_size),
         .tags = bytes.substr(value_end),
         .timestamp = ~LoadBig<int64_t>(&key[key.size() - Key::kTailSize]),
         .position = header.position,
         .family = static_cast<uint8_t>(key[0]),
         .type = static_cast<CellType>(~key.back()),
         .counts_as_record = header.counts_as_record});
  }
  return continues_;
}

}  // namespace hbulk
