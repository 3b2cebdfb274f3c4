#include "builder/row_merger.h"

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"
#include "records/mapping/mapping.h"
#include "sort/record_sort.h"

namespace hbulk {
namespace {

// Orders most pairs of columns with one comparison.
uint64_t ColumnWord(const RowCell& cell) {
  static_assert(kMaxFamilies <= 256);
  return uint64_t{cell.family} << 56 | KeyWord(cell.qualifier, 0) >> 8;
}

void Append(std::string_view row, const Family& family, const RowCell& cell, PlainCells& out) {
  const size_t key_size = Key::kOverhead + row.size() + family.name.size() + cell.qualifier.size();
  char* to = out.Room(PlainCell::kHeaderSize + key_size + cell.value.size() + cell.tags.size() +
                      kMaxExtrasOverhead);
  to = PutPadded(PutBig<uint16_t>(PutCellHeader(to, key_size, cell.value.size()), row.size()), row);
  to = PutPadded(PutBytes(PutBig<uint8_t>(to, family.name.size()), family.name), cell.qualifier);
  to = PutPadded(Put(PutBig<int64_t>(to, cell.timestamp), cell.type), cell.value);
  out.Commit(PutExtras(to, family.layout, {cell.tags}));
}

}  // namespace

Status RowMerger::AddRows(std::span<const Record> records, std::span<PlainCells> out) {
  const auto repeats = [&](size_t i) {
    __builtin_prefetch(records[std::min(i + 16, records.size() - 1)].data());
    return i + 1 < records.size() && EqualPadded(records[i].key(), records[i + 1].key());
  };
  while (!records.empty()) {
    size_t count = 0;
    while (count < records.size() && !repeats(count)) ++count;
    for (size_t i = 0; i < count; ++i) {
      i += policy_.format->ExpandWholeRows(records.subspan(i, count - i), out);
      if (i == count) break;
      Record::PrefetchAhead(records, i);
      HB_TRY(AddRow(records.subspan(i, 1), out));
    }
    records = records.subspan(count);
    if (records.empty()) break;
    for (count = 1; repeats(count - 1);) ++count;
    HB_TRY(AddRow(records.first(count), out));
    records = records.subspan(count);
  }
  return {};
}

Status RowMerger::AddRow(std::span<const Record> records, std::span<PlainCells> out) {
  merged_records_ += policy_.UnpackContenders(records, cells_);
  if (records.size() > 1 && policy_.format->deletes_follow_input_order())
    HB_TRY(SettleDeletes(records[0].key()));
  order_.clear();
  for (const RowCell& cell : cells_) order_.emplace_back(ColumnWord(cell), &cell);
  std::ranges::sort(order_, [this](const auto& left, const auto& right) {
    if (left.first != right.first) return left.first < right.first;
    const RowCell& a = *left.second;
    const RowCell& b = *right.second;
    if (const int order = ComparePadded(a.qualifier, b.qualifier)) return order < 0;
    if (a.timestamp != b.timestamp) return a.timestamp > b.timestamp;
    if (a.type != b.type) return a.type > b.type;
    return policy_.Rank(a) < policy_.Rank(b);
  });
  sorted_.clear();
  for (const auto& [word, cell] : order_) sorted_.push_back(*cell);
  return AddSorted(records.front().key(), nullptr, sorted_, out);
}

Status RowMerger::SettleDeletes(std::string_view row) {
  if (std::ranges::count(cells_, CellType::kPut, &RowCell::type) == std::ssize(cells_)) return {};
  by_timestamp_.Clear();
  for (const RowCell& cell : cells_) {
    char* key_end = PutDeleteResolver::PutKey(
        by_timestamp_.Room(PutDeleteResolver::MaxKeySize(cell) + sizeof(cell)), cell);
    by_timestamp_.Commit(key_end, Put(key_end, cell), policy_.Rank(cell), 1);
  }
  contenders_.Clear();
  for (size_t i = 0; i < by_timestamp_.size(); ++i) contenders_.Push(by_timestamp_[i]);
  std::sort(contenders_.begin(), contenders_.end());

  cells_.clear();
  PutDeleteResolver resolver(row, policy_, [this](const RowCell& cell) {
    cells_.push_back(cell);
    return Status();
  });
  for (const Record record : contenders_)
    HB_TRY(resolver.Add(LoadUnaligned<RowCell>(record.payload().data())));
  HB_ASSIGN(const uint64_t merged, resolver.Finish());
  merged_records_ += merged;
  return {};
}

Status RowMerger::AddSorted(std::string_view row, const RowCell* previous,
                            std::span<const RowCell> cells, std::span<PlainCells> out) {
  const std::vector<Family>& families = policy_.format->families();
  for (const RowCell& cell : cells) {
    if (previous == nullptr || !previous->HasKeyOf(cell)) [[likely]] {
      Append(row, families[cell.family], cell, out[cell.family]);
    } else if (policy_.duplicates == Duplicates::kError &&
               (cell.value != previous->value || cell.tags != previous->tags)) {
      return Conflict(row, *previous, cell);
    } else if (cell.counts_as_record) {
      ++merged_records_;
    }
    previous = &cell;
  }
  return {};
}

Status RowMerger::Conflict(std::string_view row, const RowCell& first,
                           const RowCell& second) const {
  const Cell column{row, policy_.format->families()[first.family].name, first.qualifier};
  return ConflictError(
      "{} has two different {} for one timestamp: {} ({}) and {} ({}); if these are different "
      "rows, add a field to --key, and to keep one by input order, "
      "give --duplicates last or --duplicates first",
      DescribeColumn(column), first.value != second.value ? "values" : "lists of tags",
      Quote(first.value), (*policy_.locate)(first.position), Quote(second.value),
      (*policy_.locate)(second.position));
}

}  // namespace hbulk
