// Arrow's types and Hive's, both ways.
#pragma once

#include <arrow/type.h>

#include <optional>

#include "records/value/schema.h"

namespace hbulk {

// Returns nothing if no type of Hive's holds every value, or the type nests too deep.
std::optional<Type> HiveTypeOf(const arrow::DataType& type);

// A timestamp gets microseconds and no zone, since Spark reads no finer unit.
std::shared_ptr<arrow::DataType> ArrowTypeOf(const Type& type, bool strings_as_bytes);

bool IsUuid(const arrow::DataType& type);

}  // namespace hbulk
