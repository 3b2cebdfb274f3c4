#pragma once

#include "records/arrow/module/column_values.h"

namespace hbulk {

// What the readers of all formats share. A subclass speaks only Arrow's types, and may throw.
class ArrowReader : public ColumnarFile {
 public:
  // Reads the file's description. Call once, first.
  Status Open();

  const std::vector<ColumnInfo>& columns() const final { return columns_; }
  uint64_t rows() const final { return rows_; }
  Status Start(const std::vector<int>& chosen, size_t batch_rows) final;
  Result<std::shared_ptr<const ColumnBatch>> Next() final;

 protected:
  explicit ArrowReader(std::shared_ptr<ReadContext> context) : context_(std::move(context)) {}

  // Must call Describe.
  virtual arrow::Status ReadSchema() = 0;
  // May change the chosen columns' rules.
  virtual arrow::Status Choose(const std::vector<int>& chosen, int64_t batch_rows) = 0;
  virtual arrow::Result<std::shared_ptr<arrow::RecordBatch>> ReadBatch() = 0;

  // Shares `bytes` evenly among the columns.
  void Describe(const arrow::Schema& schema, uint64_t rows, uint64_t bytes);

  std::shared_ptr<ReadContext> context_;
  std::vector<ColumnInfo> columns_;
  std::vector<TimeRules> rules_;  // By chosen column.

 private:
  uint64_t rows_ = 0;
  uint64_t rows_read_ = 0;
};

using ContextPointer = std::shared_ptr<ReadContext>;
std::unique_ptr<ArrowReader> NewParquetReader(ContextPointer context,
                                              std::unique_ptr<RandomAccessFile> file,
                                              size_t memory);
std::unique_ptr<ArrowReader> NewOrcReader(ContextPointer context,
                                          std::unique_ptr<RandomAccessFile> file);
std::unique_ptr<ArrowReader> NewIpcFileReader(ContextPointer context,
                                              std::unique_ptr<RandomAccessFile> file);
std::unique_ptr<ArrowReader> NewIpcStreamReader(ContextPointer context,
                                                std::unique_ptr<InputStream> stream);

}  // namespace hbulk
