#pragma once

#include "records/arrow/column_lanes.h"
#include "records/input_batch.h"
#include "records/input_files.h"

namespace hbulk {

// Where the fields of one file's records come from. A field that is in neither list is null.
struct FileFields {
  struct Column {
    size_t lane;
    size_t number;  // Among the lane's columns.
    size_t field;
    bool is_retyped;  // The column's type is not the mapping's.
  };

  std::vector<Column> columns;
  std::vector<FolderValue> folders;
};

// Turns rows of typed columns into records, or into cells if the source has no mapping. A subclass
// fetches them.
class ColumnarBatch : public InputBatch {
 protected:
  // The source must outlive the batch.
  explicit ColumnarBatch(const RecordSource& source);

  size_t DecodeRecords() override;

  ColumnLanes::Rows rows_;
  std::shared_ptr<const FileFields> file_;

 private:
  // Few enough rows for their values to stay in cache.
  static constexpr size_t kValuesInStrip = 2048;

  void ReadStrip(size_t first, size_t count);
  Value Retyped(Value value, const Type& type);
  Value Printed(Value number);
  Status AddRecord(size_t row, size_t count, size_t line);
  std::vector<Value> RowAt(size_t row, size_t count) const;

  const Mapping* mapping_;
  ValueArena arena_;
  Buffer printed_;
  std::vector<Value> values_;   // The strip's values, column by column.
  std::vector<Status> faults_;  // By row of the strip, or empty if no row has one.
  std::vector<std::string_view> fields_;
  std::vector<Value> typed_;
  size_t folder_bytes_ = 0;
};

}  // namespace hbulk
