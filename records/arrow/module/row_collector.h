#pragma once

#include <arrow/builder.h>
#include <arrow/record_batch.h>

#include "records/arrow/arrow_module.h"

namespace hbulk {

// Appends rows to Arrow's builders. A value that its column cannot hold exactly is an error.
class ArrowRowCollector final : public RowCollector {
 public:
  // `options` must outlive the collector. There is a builder for each of its fields.
  ArrowRowCollector(const ColumnarWriter::Options& options,
                    std::vector<std::unique_ptr<arrow::ArrayBuilder>> builders)
      : options_(options), builders_(std::move(builders)) {}

  Status Add(std::span<const Value> row) override;

  // Empties the collector.
  arrow::Result<std::shared_ptr<arrow::RecordBatch>> Take(std::shared_ptr<arrow::Schema> schema);

 private:
  arrow::Status Append(const Type& type, Value value, arrow::ArrayBuilder& builder);
  arrow::Status AppendBytes(const Type& type, std::string_view text, arrow::BinaryBuilder& builder);
  arrow::Status AppendMembers(const Type& type, Value value, arrow::ArrayBuilder& builder);

  const ColumnarWriter::Options& options_;
  std::vector<std::unique_ptr<arrow::ArrayBuilder>> builders_;
  int64_t rows_ = 0;
  Buffer decoded_;
};

}  // namespace hbulk
