#pragma once

#include "records/expression/expression.h"
#include "records/expression/term.h"

namespace hbulk {

// What the names in an expression can mean.
struct Scope {
  std::vector<Type> fields;
  std::vector<bool> json_fields;  // Empty, or by field: see TermNode::is_json.
  int64_t now_millis = 0;         // For current_timestamp and its like.
  bool counts_utf16 = false;      // See Habits::positions_in_utf16.
};

// Looks up an expression's fields and functions, and checks its types. An error gives the position
// of its cause.
Result<Term> Bind(const Expression& expression, const Scope& scope);

// As Bind, for an expression that must be a boolean.
Result<Term> BindCondition(const Expression& expression, const Scope& scope);

Term FieldTerm(size_t number, const Scope& scope);

// The names of all functions, but not of operators.
std::vector<std::string> FunctionNames();

}  // namespace hbulk
