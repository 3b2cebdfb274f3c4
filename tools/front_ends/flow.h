#pragma once

#include <functional>
#include <optional>

#include "records/expression/expression.h"
#include "tools/front_ends/translation.h"

namespace hbulk {

// The rows of one input after some filters and computed fields, which is what one plain import can
// load. A query or a relation is a list of flows, one for each branch of its unions.
struct Flow {
  struct Field {
    std::string name;
    Expression value;  // In terms of `inputs`.
  };

  // A flow whose fields are its inputs.
  static Flow Of(PlainCommand command, std::vector<Type> inputs);

  // The expressions below are in terms of `inputs`. Each function fails if hbulk cannot evaluate
  // one.
  Result<Type> TypeOf(const Expression& expression) const;
  // Returns an expression that gives the type, and makes a bad record of a value that does not fit.
  Result<Expression> Fitted(Expression expression, const Type& type) const;
  Status Filter(const Expression& condition);

  // Whether a condition is never true, as one on a partition's fixed value may be.
  bool IsEmpty() const;

  // The input of each field, or nothing if the flow filters or computes anything.
  std::optional<std::vector<size_t>> PickedInputs() const;

  // Returns the import that gives each field the use that its entry of --columns says.
  Result<PlainCommand> Import(std::span<const std::string> entries) const;

  PlainCommand command;  // Names the input and its format.
  std::vector<Type> inputs;
  std::vector<Field> fields;
  std::vector<Expression> conditions;
  std::optional<uint64_t> limit;
  // The script sorts the rows, which hbulk does not. That matters to a limit, and to duplicates.
  bool is_sorted = false;
};

// Keeps the first `count` rows. Fails unless those are the first rows of one input.
Status LimitFlows(std::span<Flow> flows, uint64_t count);

}  // namespace hbulk
