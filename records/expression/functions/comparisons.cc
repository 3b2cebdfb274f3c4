// The operators and functions that compare values.
#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "records/expression/decimal.h"
#include "records/expression/functions/function.h"
#include "records/expression/times.h"
#include "records/expression/utf8.h"

namespace hbulk {
namespace {

// Hive reads a constant in the type of the field that it is compared with. So a float field can
// equal '1.1', and a bigint field is not rounded to a double on its way to '9007199254740993'.
Result<Term> ReadFor(const Term& field, const Term& constant) {
  const Type& type = field->type;
  if (!field->field || !constant->constant || constant->constant->is_null()) return constant;
  const bool is_string = constant->type.kind == Type::Kind::kString;
  if (is_string && type.kind == Type::Kind::kChar)
    return Term(
        ConstantTerm(StringType(), Value::Text(WithoutEndSpaces(constant->constant_text.view()))));
  if (!type.is_number() || (!is_string && constant->type.kind != Type::Kind::kFloat))
    return constant;
  HB_ASSIGN(const Term text, CastTo(constant, StringType()));
  if (type.kind == Type::Kind::kFloat) return CastTo(text, type);
  for (int scale = 0; scale <= 38; ++scale) {
    const Scaled number = ParseScaled(text->constant_text.view(), scale, false, true);
    if (number.fit == Conversion::kExact) return CastTo(text, TypeThatHolds({number.units, scale}));
  }
  return constant;
}

// Casts the operands to the type in which they are compared, and returns that type.
Result<Type> PrepareToCompare(std::span<Term> operands) {
  HB_ASSIGN(const Type type, ComparisonType(operands));
  const auto is_text = [](const Term& term) {
    return term->type.is_text() && !term->is_untyped && !term->constant;
  };
  const auto is_too_long = [](const Term& term) {
    return term->type.kind == Type::Kind::kInteger && term->type.size == 8 &&
           (!term->constant || std::abs(static_cast<double>(term->constant->integer())) >= 0x1p53);
  };
  if (std::ranges::any_of(operands, is_text) && std::ranges::any_of(operands, is_too_long)) {
    return UsageError(
        "a string and a bigint would be compared as doubles, which lose digits; cast the string to "
        "bigint");
  }
  HB_TRY(CastAll(operands, type));
  return type;
}

Result<Term> BindComparison(Call& call) {
  std::vector<Term>& sides = call.arguments;
  HB_ASSIGN(sides[1], ReadFor(sides[0], sides[1]));
  HB_ASSIGN(sides[0], ReadFor(sides[1], sides[0]));
  const std::vector<Term> uncast = sides;
  HB_ASSIGN(const Type type, PrepareToCompare(sides));
  if (call.name == "<=>") {
    return MakeTerm(BooleanType(), sides, [=](Frame& frame) {
      const bool left_is_null = uncast[0]->evaluate(frame).is_null();
      const bool right_is_null = uncast[1]->evaluate(frame).is_null();
      if (left_is_null || right_is_null) return Value::Boolean(left_is_null == right_is_null);
      const Value left = sides[0]->evaluate(frame);
      const Value right = sides[1]->evaluate(frame);
      if (left.is_null() || right.is_null()) return Value();
      return Value::Boolean(std::is_eq(CompareValues(left, right, type)));
    });
  }
  const bool if_less = call.name.contains('<');
  const bool if_equal = call.name.contains('=');
  const bool if_greater = call.name.contains('>');
  return Strict(
      BooleanType(),
      [=](Frame&, Value left, Value right) {
        const std::weak_ordering order = CompareValues(left, right, type);
        return Value::Boolean(std::is_lt(order)   ? if_less
                              : std::is_gt(order) ? if_greater
                                                  : if_equal);
      },
      sides[0], sides[1]);
}

Result<Term> BindBetween(Call& call) {
  std::vector<Term>& operands = call.arguments;
  HB_ASSIGN(const Type type, PrepareToCompare(operands));
  return MakeTerm(BooleanType(), operands, [=](Frame& frame) {
    const Value value = operands[0]->evaluate(frame);
    if (value.is_null()) return value;
    // Hive looks at the upper bound only once the value has passed the lower one.
    const Value low = operands[1]->evaluate(frame);
    if (low.is_null()) return low;
    if (std::is_lt(CompareValues(value, low, type))) return Value::Boolean(false);
    const Value high = operands[2]->evaluate(frame);
    return high.is_null() ? high : Value::Boolean(std::is_lteq(CompareValues(value, high, type)));
  });
}

Result<Term> BindIn(Call& call) {
  std::vector<Term>& operands = call.arguments;
  for (Term& item : std::span(operands).subspan(1)) {
    HB_ASSIGN(item, ReadFor(operands[0], item));
  }
  const Term uncast = operands[0];
  HB_ASSIGN(const Type type, PrepareToCompare(operands));
  const auto varies = [](const Term& item) { return !item->constant; };
  if (uncast->type.is_text() && !uncast->is_untyped && !type.is_text() &&
      std::ranges::any_of(std::span(operands).subspan(1), varies))
    return UsageError(
        "IN compares a string with {} only if the list has constants; cast the string",
        type.ToString());
  const auto is_less = [type](Value a, Value b) { return std::is_lt(CompareValues(a, b, type)); };
  std::vector<Value> sorted;
  std::vector<Term> others;
  for (const Term& item : std::span(operands).subspan(1)) {
    if (item->constant && !item->constant->is_null()) {
      sorted.push_back(*item->constant);
    } else {
      others.push_back(item);
    }
  }
  std::ranges::sort(sorted, is_less);
  // The copy of `operands` owns the text that `sorted` views.
  return MakeTerm(BooleanType(), operands, [=](Frame& frame) {
    const Value value = operands[0]->evaluate(frame);
    // In Hive, a string that is no number is in no list of numbers.
    if (value.is_null())
      return others.empty() && uncast != operands[0] && !uncast->evaluate(frame).is_null()
                 ? Value::Boolean(false)
                 : value;
    if (std::ranges::binary_search(sorted, value, std::cref(is_less))) return Value::Boolean(true);
    Value result = Value::Boolean(false);
    for (const Term& other : others) {
      const Value item = other->evaluate(frame);
      if (item.is_null()) {
        result = item;
      } else if (std::is_eq(CompareValues(value, item, type))) {
        return Value::Boolean(true);
      }
    }
    return result;
  });
}

Result<Term> BindExtreme(Call& call) {
  const bool greatest = call.name == "greatest";
  HB_ASSIGN(const Type type, PrepareToCompare(call.arguments));
  return MakeTerm(type, call.arguments, [=, operands = call.arguments](Frame& frame) {
    Value best;
    for (const Term& operand : operands) {
      const Value value = operand->evaluate(frame);
      if (value.is_null()) return value;
      if (best.is_null() ||
          std::is_lt(CompareValues(greatest ? best : value, greatest ? value : best, type)))
        best = value;
    }
    return best;
  });
}

Result<Term> BindNullIf(Call& call) {
  const Term first = call[0];
  // Hive would narrow the second integer to the type of the first.
  const Term second = call[1];
  if (first->type.kind == Type::Kind::kInteger && !second->is_untyped &&
      (second->type.kind != Type::Kind::kInteger ||
       (second->type.size > first->type.size &&
        !(second->constant && FitsInteger(second->constant->integer(), first->type.size))))) {
    return UsageError("nullif takes a second argument that fits {}; cast it",
                      first->type.ToString());
  }
  HB_ASSIGN(const Type type, PrepareToCompare(call.arguments));
  return MakeTerm(first->type, call.arguments, [=, sides = call.arguments](Frame& frame) {
    const Value left = sides[0]->evaluate(frame);
    const Value right = sides[1]->evaluate(frame);
    if (!left.is_null() && !right.is_null() && std::is_eq(CompareValues(left, right, type)))
      return Value();
    return sides[0] == first ? left : first->evaluate(frame);
  });
}

constexpr auto kComparisonFunctions = std::to_array<Function>({
    {"=,<>,<,<=,>,>=,<=>", "xx", BindComparison},
    {"between", "xxx", BindBetween},
    {"in", "xx*", BindIn},
    {"greatest,least", "xx*", BindExtreme},
    {"nullif", "xx", BindNullIf},
});

}  // namespace

std::span<const Function> ComparisonFunctions() { return kComparisonFunctions; }

}  // namespace hbulk
