#pragma once

#include <arrow/record_batch.h>

#include <chrono>

#include "records/arrow/module/adapters.h"

namespace hbulk {

// What a file's writer meant by the numbers in one column's dates and timestamps.
struct TimeRules {
  enum class Era : uint8_t {
    kGregorian,
    kHybrid,   // See Calendar::kHybrid. Old timestamps also depend on the writer's zone and JVM.
    kUnknown,  // Either of the two.
  };

  Era dates = Era::kGregorian;
  Era timestamps = Era::kGregorian;
  // If set, the writer turned the times on its clock into UTC, and reading turns them back.
  const std::chrono::time_zone* zone = nullptr;
};

// `rules` has an element for each of the batch's columns.
std::shared_ptr<const ColumnBatch> MakeColumnBatch(std::shared_ptr<ReadContext> context,
                                                   std::shared_ptr<arrow::RecordBatch> batch,
                                                   std::span<const TimeRules> rules);

}  // namespace hbulk
