#include "records/arrow/module/arrow_reader.h"

#include "base/errors.h"
#include "records/arrow/module/column_types.h"

namespace hbulk {

Status ArrowReader::Open() {
  return context_->errors.Run([&] { return ReadSchema(); });
}

void ArrowReader::Describe(const arrow::Schema& schema, uint64_t rows, uint64_t bytes) {
  rows_ = rows;
  for (const auto& field : schema.fields()) {
    const std::optional<Type> type = HiveTypeOf(*field->type());
    columns_.push_back({.type = type.value_or(Type()),
                        .refusal = type ? "" : field->type()->ToString(),
                        .is_null = field->type()->id() == arrow::Type::NA,
                        .bytes = bytes / schema.num_fields()});
    columns_.back().type.name = field->name();
  }
}

Status ArrowReader::Start(const std::vector<int>& chosen, size_t batch_rows) {
  rules_.resize(chosen.size());
  return context_->errors.Run([&] { return Choose(chosen, static_cast<int64_t>(batch_rows)); });
}

Result<std::shared_ptr<const ColumnBatch>> ArrowReader::Next() {
  std::shared_ptr<arrow::RecordBatch> batch;
  HB_TRY(context_->errors.Run([&] {
    ARROW_ASSIGN_OR_RAISE(batch, ReadBatch());
    if (batch == nullptr) {
      if (rows_ == 0 || rows_read_ == rows_) return arrow::Status::OK();
      return arrow::Status::Invalid("it has ", rows_read_, " rows, and its footer says ", rows_);
    }
    rows_read_ += batch->num_rows();
    if (batch->num_columns() != std::ssize(rules_))
      return arrow::Status::Invalid("a batch lacks some of the columns");
    return batch->Validate();
  }));
  return batch == nullptr ? nullptr : MakeColumnBatch(context_, std::move(batch), rules_);
}

}  // namespace hbulk
