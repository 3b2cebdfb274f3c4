#include "hbulk/input/column_format.h"

#include "hbulk/base/errors.h"

namespace hbulk {
namespace {

// The part of a plain cell that is neither its row, its key's tail nor its value.
constexpr size_t kSizeFields = PlainCell::kHeaderSize + 2;

}  // namespace

ColumnFormat::ColumnFormat(const Mapping& mapping, const TimestampRule& timestamps)
    : timestamps_(timestamps), own_timestamps_(mapping.timestamp_field.has_value()) {
  const auto rowless_cell = [&](const Mapping::Column& column) {
    return Cell{.family = column.family,
                .qualifier = column.qualifier,
                .timestamp = timestamps.job_timestamp};
  };
  size_t size = 0;
  for (const Mapping::Column& column : mapping.columns) size += KeySize(rowless_cell(column));
  char* to = key_tails_.Resize(size);
  columns_.reserve(mapping.columns.size());
  for (const Mapping::Column& column : mapping.columns) {
    if (families_.empty() || families_.back().name != column.family) {
      earliest_ = std::max(earliest_, timestamps_.EarliestFor(column.family));
      families_.push_back({column.family, {}});
      columns_by_family_.emplace_back(columns_.data() + columns_.size(), 0);
    }
    const char* start = std::exchange(to, PutKey(to, rowless_cell(column)));
    const Key key({start, to});
    columns_.push_back(
        {static_cast<uint16_t>(families_.size() - 1), key.qualifier(), key.bytes().substr(2)});
    std::span<const Column>& family = columns_by_family_.back();
    family = {family.data(), family.size() + 1};
  }
}

Status ColumnFormat::CheckJobTimestamp() const {
  const Status status =
      timestamps_.Check(timestamps_.job_timestamp, own_timestamps_ ? 0 : earliest_);
  return status.ok() ? status : UsageError("--timestamp: {}", status.message());
}

Result<size_t> ColumnFormat::Pack(const Mapping& mapping, Fields fields, size_t text_size,
                                  uint64_t position, size_t max_weight, RecordBuffer& out) const {
  const std::string_view row = fields[mapping.key_field];
  if (row.empty() || row.size() > kMaxRowSize) [[unlikely]] {
    return row.data() == nullptr ? InputError("the row key is null") : CheckRow(row);
  }
  char* const key_end = PutPadded(
      out.Room(row.size() + sizeof(int64_t) + text_size + kMaxVarintSize * columns_.size()), row);
  char* to = key_end;
  if (mapping.timestamp_field) {
    HB_ASSIGN(const int64_t timestamp, ParseTimestamp(fields[*mapping.timestamp_field]));
    HB_TRY(timestamps_.Check(timestamp, earliest_));
    to = Put(to, timestamp);
  }
  const bool skip_empty = mapping.skip_empty;
  const Column* ours = columns_.data();
  size_t weight = 0;
  for (const Mapping::Column& column : mapping.columns) {
    const std::string_view value = fields[column.field];
    const size_t tail_size = ours++->key_tail.size();
    if (value.data() == nullptr || (skip_empty && value.empty())) {
      *to++ = 0;
      continue;
    }
    to = PutPadded(PutVarint(to, value.size() + 1), value);
    weight += kSizeFields + row.size() + tail_size + value.size();
  }
  if (weight > 0 && weight <= max_weight) out.Commit(key_end, to, position, weight);
  return weight;
}

void ColumnFormat::Unpack(Record record, std::vector<RowCell>& cells) const {
  const char* from = record.payload().data();
  const int64_t timestamp = own_timestamps_ ? Load<int64_t>(from) : timestamps_.job_timestamp;
  if (own_timestamps_) from += sizeof(int64_t);
  bool first = true;
  for (const Column& column : columns_) {
    const size_t code = TakeVarint(from);
    if (code == 0) continue;
    cells.push_back({.qualifier = column.qualifier,
                     .value = {from, code - 1},
                     .timestamp = timestamp,
                     .position = record.position(),
                     .family = column.family,
                     .type = CellType::kPut,
                     .counts_as_record = std::exchange(first, false)});
    from += code - 1;
  }
}

template <bool kOwnTimestamps>
void ColumnFormat::Expand(Record record, std::span<PlainCells> out) const {
  const std::string_view row = record.key();
  const size_t weight = record.weight();
  const char* from = record.payload().data();
  const int64_t timestamp = kOwnTimestamps ? Load<int64_t>(from) : 0;
  if (kOwnTimestamps) from += sizeof(int64_t);
  PlainCells* cells = out.data();
  for (const std::span<const Column> columns : columns_by_family_) {
    char* to = cells->Room(weight);
    const char* const base = cells->bytes().data();
    uint32_t* offset = cells->offsets().Room(columns.size());
    for (const Column& column : columns) {
      const size_t code = TakeVarint(from);
      if (code == 0) continue;
      const std::string_view value(from, code - 1);
      const std::string_view tail = column.key_tail;
      from += value.size();
      to = PutCellHeader(to, 2 + row.size() + tail.size(), value.size());
      to = PutPadded(PutPadded(PutBig<uint16_t>(to, row.size()), row), tail);
      if (kOwnTimestamps) PutBig<int64_t>(to - Key::kTailSize, timestamp);
      to = PutPadded(to, value);
      *offset++ = static_cast<uint32_t>(to - base);
    }
    cells->bytes().SetEnd(to);
    cells++->offsets().SetEnd(offset);
  }
}

bool ColumnFormat::ExpandWholeRows(std::span<const Record> records,
                                   std::span<PlainCells> out) const {
  for (size_t i = 0; i < records.size(); ++i) {
    Record::PrefetchAhead(records, i);
    own_timestamps_ ? Expand<true>(records[i], out) : Expand<false>(records[i], out);
  }
  return true;
}

}  // namespace hbulk
