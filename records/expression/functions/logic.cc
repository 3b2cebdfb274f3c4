// Three-valued logic, and the functions that choose among values. Each evaluates no more operands
// than it needs.
#include "records/expression/functions/function.h"

namespace hbulk {
namespace {

Result<Term> BindAndOr(Call& call) {
  const bool decisive = call.name == "or";
  return MakeTerm(BooleanType(), call.arguments, [=, operands = call.arguments](Frame& frame) {
    Value result = Value::Boolean(!decisive);
    for (const Term& operand : operands) {
      const Value value = operand->evaluate(frame);
      if (value.is_null()) {
        result = value;
      } else if (value.boolean() == decisive) {
        return value;
      }
    }
    return result;
  });
}

Result<Term> BindNot(Call& call) {
  return Strict(
      BooleanType(), [](Frame&, Value value) { return Value::Boolean(!value.boolean()); }, call[0]);
}

// IS [NOT] NULL, TRUE or FALSE.
Result<Term> BindIs(Call& call) {
  const bool is_negated = call.name.contains("not");
  const Value wanted =
      call.name.ends_with("null") ? Value() : Value::Boolean(call.name.ends_with("true"));
  return MakeTerm(BooleanType(), call.arguments, [=, operand = call[0]](Frame& frame) {
    return Value::Boolean((operand->evaluate(frame) == wanted) != is_negated);
  });
}

// The arguments are each condition with its result, and then any result for when none holds.
Result<Term> BindCase(Call& call) {
  std::vector<Term> conditions;
  std::vector<Term> results;
  for (size_t i = 0; i < call.size(); ++i)
    (i % 2 == 0 && i + 1 < call.size() ? conditions : results).push_back(call[i]);
  for (const Term& condition : conditions) {
    if (condition->type.kind != Type::Kind::kBoolean && !condition->is_untyped)
      return UsageError("a condition is of the type {}, and not boolean",
                        condition->type.ToString());
  }
  HB_ASSIGN(const Type type, CommonType(results));
  HB_TRY(CastAll(results, type));
  return MakeTerm(type, call.arguments, [=](Frame& frame) {
    size_t chosen = 0;
    while (chosen < conditions.size() &&
           conditions[chosen]->evaluate(frame) != Value::Boolean(true))
      ++chosen;
    return chosen < results.size() ? results[chosen]->evaluate(frame) : Value();
  });
}

Result<Term> BindCoalesce(Call& call) {
  HB_ASSIGN(const Type type, CommonType(call.arguments));
  HB_TRY(CastAll(call.arguments, type));
  return MakeTerm(type, call.arguments, [operands = call.arguments](Frame& frame) {
    for (const Term& operand : operands) {
      if (const Value value = operand->evaluate(frame); !value.is_null()) return value;
    }
    return Value();
  });
}

Result<Term> BindTypeOf(Call& call) {
  const std::string name = call[0]->is_untyped ? "void" : call[0]->type.ToString();
  return Term(ConstantTerm(StringType(), Value::Text(name)));
}

constexpr auto kLogicFunctions = std::to_array<Function>({
    {"and,or", "BB*", BindAndOr},
    {"not", "B", BindNot},
    {"is null,is not null,isnull,isnotnull", "x", BindIs},
    {"is true,is not true,is false,is not false", "B", BindIs},
    {"case", "xx*", BindCase},
    {"if", "Bxx", BindCase},
    {"coalesce,nvl", "x*", BindCoalesce},
    {"typeof", "x", BindTypeOf},
});

}  // namespace

std::span<const Function> LogicFunctions() { return kLogicFunctions; }

}  // namespace hbulk
