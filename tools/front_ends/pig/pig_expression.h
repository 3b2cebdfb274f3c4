// Pig's expressions, translated into hbulk's. Each construct here has cases in the test against Pig
// itself, and any other is refused by name.
#pragma once

#include "records/expression/tokens.h"
#include "tools/front_ends/flow.h"

namespace hbulk {

struct PigValue {
  Expression value;
  // It is a bytearray, or a map of them. Pig casts a bytearray to suit what stands beside it.
  bool is_bytes = false;
};

// A flow, with what Pig knows of its fields.
struct PigFlow {
  Flow flow;
  std::vector<bool> bytes_fields;  // By field: see PigValue::is_bytes.
  // If false, LOAD gave no schema. The flow then has no fields, and gains an input for each $N.
  bool has_schema = true;
  bool has_hidden_types = false;  // A Parquet or ORC file gives a type that LOAD does not state.
};

// Takes one expression on the flow's fields.
Result<PigValue> TakePigExpression(TokenReader& tokens, PigFlow& source);

// Takes a field's name or $N, and returns the field's place.
Result<size_t> TakePigField(TokenReader& tokens, const PigFlow& source);

// Returns hbulk's type for one of Pig's scalar types.
Result<Type> PigScalarType(std::string_view name);

// As Pig's (type) before a value.
Result<PigValue> CastAsPig(const PigValue& operand, std::string_view type_name, const Flow& flow);

}  // namespace hbulk
