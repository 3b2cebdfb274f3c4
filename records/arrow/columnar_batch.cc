#include "records/arrow/columnar_batch.h"

#include "records/arrow/cell_columns.h"

namespace hbulk {

ColumnarBatch::ColumnarBatch(const RecordSource& source)
    : InputBatch(source.settings()), mapping_(source.first_mapping().get()) {
  if (mapping_ != nullptr) UseMapping(source.first_mapping());
}

size_t ColumnarBatch::DecodeRecords() {
  const size_t width = mapping_ != nullptr ? mapping_->inputs().size() : CellRow().size();
  const bool null_is_empty = mapping_ != nullptr && mapping_->WantsNullAsEmpty();
  fields_.assign(width, null_is_empty ? NoText() : std::string_view());
  typed_.assign(width, {});
  folder_bytes_ = 0;
  for (const FolderValue& folder : file_->folders) {
    fields_[folder.field] = folder.text.view();
    folder_bytes_ += folder.text.size();
  }
  const size_t strip = DivideUp(kValuesInStrip, file_->columns.size() + 1) + 15;
  bool goes_on = true;
  for (size_t first = 0; goes_on && first < rows_.count; first += strip) {
    const size_t count = std::min(strip, rows_.count - first);
    ReadStrip(first, count);
    for (size_t row = 0; goes_on && row < count && !is_full(); ++row) {
      ++counts_.records;
      const Status status =
          faults_.empty() || faults_[row].ok() ? AddRecord(row, count, first + row) : faults_[row];
      if (!status.ok()) [[unlikely]]
        goes_on = SetRowAside(first + row, RowAt(row, count), status);
    }
  }
  rows_.parts.clear();
  return is_full() ? counts_.records : rows_.count;
}

void ColumnarBatch::ReadStrip(size_t first, size_t count) {
  arena_.Clear();
  faults_.clear();
  values_.resize(count * file_->columns.size());
  std::span<Value> rest = values_;
  std::vector<ColumnBatch::Fault> faults;
  for (const FileFields::Column& column : file_->columns) {
    const std::span<Value> values = std::exchange(rest, rest.subspan(count)).first(count);
    const auto& [batch, start] = rows_.parts[column.lane];
    faults.clear();
    batch->Read(column.number, start + first, values, arena_, faults);
    if (mapping_ == nullptr) continue;
    const Type& type = mapping_->inputs()[column.field];
    for (const auto& [row, reason] : faults) {
      faults_.resize(count);
      faults_[row] = reason.Within("field " + Quote(type.name));
    }
    const bool null_is_empty = mapping_->WantsNullAsEmpty();
    for (Value& value : values) {
      if (value.is_text()) [[likely]] {
        if (null_is_empty && value.is_null()) value = Value::Text(NoText());
      } else if (value.kind() == Value::Kind::kMembers) {
        if (column.is_retyped) value = Retyped(value, type);
      } else if (!mapping_->Takes(column.field, value.kind())) {
        value = Printed(value);
      }
    }
  }
}

// Prints each number in the value that its new type does not take as a number.
Value ColumnarBatch::Retyped(Value value, const Type& type) {
  if (value.is_text()) return value;
  if (value.kind() != Value::Kind::kMembers)
    return TakesNumber(type, value.kind()) ? value : Printed(value);
  const std::span<Value> members = arena_.NewMembers(value.members().size());
  for (size_t i = 0; i < members.size(); ++i)
    members[i] = Retyped(value.members()[i], type.members[i % type.members.size()]);
  return Value::Members(members);
}

Value ColumnarBatch::Printed(Value number) {
  printed_.Clear();
  PrintAsHive(number, printed_);
  return arena_.EndText(PutPadded(arena_.TextRoom(printed_.size()), printed_.view()));
}

Status ColumnarBatch::AddRecord(size_t row, size_t count, size_t line) {
  const Value* value = values_.data() + std::min(row, values_.size());
  if (mapping_ == nullptr) {
    CellRow parts;
    for (size_t i = 0; i < file_->columns.size(); ++i)
      parts[file_->columns[i].field] = value[i * count];
    HB_ASSIGN(const Cell cell, CellOfRow(parts));
    return Add(cell, line);
  }
  size_t size = folder_bytes_;
  for (size_t at = 0; const FileFields::Column& column : file_->columns) {
    const Value one = value[std::exchange(at, at + count)];
    const bool is_text = one.is_text();
    fields_[column.field] = is_text ? one.text() : NoText();
    typed_[column.field] = is_text ? Value() : one;
    size += fields_[column.field].size();
  }
  return Add({.fields = fields_, .typed = typed_, .size = size}, line);
}

// The row's values in the order of the fields.
std::vector<Value> ColumnarBatch::RowAt(size_t row, size_t count) const {
  std::vector<Value> values(fields_.size());
  for (const FolderValue& folder : file_->folders)
    values[folder.field] = Value::Text(folder.text.view());
  for (size_t i = 0; i < file_->columns.size(); ++i)
    values[file_->columns[i].field] = values_[i * count + row];
  return values;
}

}  // namespace hbulk
