#pragma once

#include <string>
#include <vector>

#include "records/input_batch.h"
#include "records/query_rows.h"

namespace hbulk {

// Decodes the rows of a query. A subclass puts them in `rows_`.
class QueryBatch : public InputBatch {
 protected:
  // `raw_fields` says, by field, whether the field holds bytes, which need not be UTF-8. The source
  // must have its mapping, and must outlive the batch.
  QueryBatch(const RecordSource& source, std::vector<bool> raw_fields);

  size_t DecodeRecords() override;

  QueryRows rows_;

 private:
  Status AddRow(std::span<const Value> row, bool check_utf8, size_t line);

  std::vector<bool> raw_fields_;
  std::vector<std::string_view> fields_;
  std::vector<Value> typed_;
  Buffer printed_;  // The numbers of one row whose fields need text.
};

}  // namespace hbulk
