// An expression as it is written, before any name in it is looked up.
#pragma once

#include <string>
#include <vector>

#include "records/value/schema.h"

namespace hbulk {

struct Expression {
  enum class Kind : uint8_t {
    kField,     // `text` is the name.
    kNumber,    // `text` is as written, such as 1.5D.
    kString,    // `text` is the value.
    kKeyword,   // `text` is null, true or false.
    kFunction,  // `text` is the name, in lower case.
    kOperator,  // `text` is a sign or a word in lower case, "[]" for an index, or "case".
    kMember,    // `text` is the member's name.
    kCast,      // `text` is cast or fit, and `type` is the result's.
  };

  // Evaluating and printing are recursive, so an expression may be no deeper or larger than this.
  static constexpr size_t kMaxDepth = 100;
  static constexpr size_t kMaxParts = 100'000;

  static Expression Make(Kind kind, std::string text, std::vector<Expression> operands = {});
  static Expression Cast(std::string name, Expression operand, Type type);

  // Fails if the expression is past either limit.
  Status CheckSize() const;

  // Returns text that parses to this expression.
  std::string ToString() const;

  // Adds the name of each field that the expression reads.
  void ListFields(std::vector<std::string>& names) const;

  // Whether the value depends on when the job runs, as that of current_date does.
  bool ReadsClock() const;

  // Returns the conditions that AND joins, or else the whole expression.
  std::vector<const Expression*> Conjuncts() const;

  Kind kind = Kind::kKeyword;
  std::string text = "null";
  // A CASE has each condition with its result, and then any ELSE. AND and OR may have many.
  std::vector<Expression> operands;
  Type type;
  size_t position = 0;  // In characters, from 1. Zero if the user did not write the expression.
  size_t depth = 1;
  size_t parts = 1;
};

// The error for an expression that is nested deeper than Expression::kMaxDepth.
Status TooDeepError();

// Puts the name in backquotes if an expression needs that.
std::string SpellName(std::string_view name);

}  // namespace hbulk
