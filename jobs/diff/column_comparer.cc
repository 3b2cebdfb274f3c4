#include "jobs/diff/column_comparer.h"

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

constexpr uint64_t kExamplesOfEachKind = 5;
constexpr size_t kExampleValueSize = 256;

}  // namespace

Status ColumnComparer::Add(const Cell& cell, bool is_input) {
  const bool is_new_row = cell.row != row_;
  const bool is_new_family = is_new_row || cell.family != family_;
  if (is_new_family || cell.qualifier != qualifier_) {
    HB_TRY(EndColumn());
    if (is_new_row) row_differs_ = false;
    if (is_new_family) family_marked_ = -1;
    std::tie(row_, family_, qualifier_) = std::tie(cell.row, cell.family, cell.qualifier);
  }
  if (cell.type == CellType::kPut) {
    (is_input ? input_ : table_) =
        Put{cell.timestamp, std::string(cell.value), std::string(cell.tags)};
  } else {
    int64_t& marked = IsFamilyMarker(cell.type) ? family_marked_ : column_marked_;
    marked = std::max(marked, cell.timestamp);
  }
  return {};
}

void ColumnComparer::Count(uint64_t& kind) {
  if (!std::exchange(row_differs_, true)) ++differences_.rows;
  if (++kind > kExamplesOfEachKind) return;
  const auto start = [](const Put& put) { return put.value.substr(0, kExampleValueSize); };
  differences_.examples.push_back(
      {row_, family_, qualifier_, input_.transform(start), table_.transform(start)});
}

Status ColumnComparer::EndColumn() {
  Status status;
  Cell cell{row_, family_, qualifier_};
  if (input_ && table_ && input_->value == table_->value) {
    ++differences_.same;
  } else if (input_) {
    Count(table_ ? differences_.changed : differences_.only_in_input);
    const int64_t to_beat =
        std::max({family_marked_, column_marked_, table_ ? table_->timestamp : -1});
    if (to_beat >= kLatestTimestamp - 1 && delta_) {
      return InputError("no timestamp can be newer than the one that {} has; use --replace",
                        DescribeColumn(cell));
    }
    cell.timestamp = std::max(input_->timestamp, std::min(to_beat, kLatestTimestamp - 1) + 1);
    cell.value = input_->value;
    cell.tags = input_->tags;
    if (delta_) status = delta_(cell);
  } else if (table_) {
    Count(differences_.only_in_table);
    // The marker is no newer than it must be, so that it hides no later write.
    cell.timestamp = table_->timestamp;
    cell.type = CellType::kDeleteColumn;
    if (delta_) status = delta_(cell);
  }
  input_.reset();
  table_.reset();
  column_marked_ = -1;
  return status;
}

Result<Differences> ColumnComparer::Finish() {
  HB_TRY(EndColumn());
  return std::move(differences_);
}

}  // namespace hbulk
