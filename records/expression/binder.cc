#include "records/expression/binder.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "records/expression/functions/function.h"
#include "records/expression/tokens.h"
#include "records/expression/utf8.h"
#include "records/text/charset.h"

namespace hbulk {
namespace {

const std::map<std::string_view, const Function*>& FunctionsByName() {
  static const auto functions = [] {
    std::map<std::string_view, const Function*> all;
    for (const auto group : {LogicFunctions(), ComparisonFunctions(), NumberFunctions(),
                             TextFunctions(), RegexFunctions(), HashFunctions(), TimeFunctions(),
                             CollectionFunctions(), JsonFunctions()}) {
      for (const Function& function : group) {
        for (const std::string_view name : Split(function.names, ',')) all[name] = &function;
      }
    }
    return all;
  }();
  return functions;
}

Term CheckedAsUtf8(const Term& text, bool takes_pairs) {
  return Strict(
      StringType(),
      [takes_pairs](Frame& frame, Value value) {
        const std::string_view bytes = value.text();
        if (IsAscii(bytes)) return value;
        if (!CheckIsUtf8(frame, bytes)) return Value();
        if (takes_pairs || std::ranges::none_of(bytes, StartsSurrogatePair)) return value;
        return frame.Fail(InputError("{} has a character that Pig counts as two, and hbulk as one",
                                     Quote(bytes)));
      },
      text);
}

// See Function::signature.
Result<Term> Coerce(const Term& term, char letter, const Scope& scope) {
  const Type& type = term->type;
  const auto cast_if = [&](bool suits, const Type& to, std::string_view wanted) -> Result<Term> {
    if (suits || term->is_untyped) return CastTo(term, to);
    return UsageError("must be {}, and not {}{}", wanted, type.ToString(),
                      type.is_text() ? "; cast it, or give its type in --schema" : "");
  };
  switch (letter) {
    case 'x':
      return term;
    case 'B':
      return cast_if(type.kind == Type::Kind::kBoolean, BooleanType(), "a boolean");
    case 'i':
      return cast_if(type.kind == Type::Kind::kInteger, BigintType(), "an integer");
    case 'n':
      if (type.is_number() || term->is_untyped) return term;
      return cast_if(type.is_text(), DoubleType(), "a number");
    case 'D':
      return cast_if(type.is_text() || type.is_time(), DateType(), "a date");
    case 'T':
      return cast_if(type.is_text() || type.is_time(), TimestampType(), "a timestamp");
    case 'c':
      if (type.is_text() && term->constant && !term->constant->is_null()) return term;
      return UsageError("must be a string that is the same for every record");
    default:
      break;
  }
  const bool is_binary = type.kind == Type::Kind::kBinary;
  if (is_binary && letter == 'b') return term;
  HB_ASSIGN(const Term text,
            cast_if(!type.is_collection() && !is_binary, StringType(), "a string"));
  if (letter == 'p' && scope.counts_utf16) return CheckedAsUtf8(text, false);
  return letter == 'u' ? CheckedAsUtf8(text, true) : text;
}

Result<Term> BindCall(const Expression& expression, std::vector<Term> arguments,
                      const Scope& scope) {
  const auto found = FunctionsByName().find(expression.text);
  if (found == FunctionsByName().end()) {
    const std::string near = Suggestion(expression.text, FunctionNames());
    return UsageError(
        "hbulk lacks the function {}; {}", Quote(expression.text),
        near.empty() ? "the manual's page on expressions lists those that it has" : near);
  }
  const auto& [name, function] = *found;
  std::string letters(function->signature);
  const size_t least = std::min(letters.find_first_of("?*"), letters.size());
  const bool repeats = letters.ends_with('*');
  std::erase_if(letters, [](char c) { return c == '?' || c == '*'; });
  if (arguments.size() < least || (!repeats && arguments.size() > letters.size())) {
    return UsageError("{} takes {}, and not {}", name,
                      repeats ? "at least " + CountOf(least, "argument")
                      : least < letters.size()
                          ? StrFormat("{} to {} arguments", least, letters.size())
                          : CountOf(least, "argument"),
                      arguments.size());
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Result<Term> argument =
        Coerce(arguments[i], letters[std::min(i, letters.size() - 1)], scope);
    if (!argument.ok()) {
      return UsageError("{} {} of {} {}",
                        expression.kind == Expression::Kind::kOperator ? "operand" : "argument",
                        i + 1, Quote(name), argument.status().message());
    }
    arguments[i] = *argument;
  }
  Call call{name, std::move(arguments), scope};
  return function->bind(call);
}

Result<Term> BindField(const std::string& name, const Scope& scope) {
  const bool is_exact = std::ranges::contains(scope.fields, name, &Type::name);
  const auto matches = [&](const Type& field) {
    return is_exact ? field.name == name : SameName(field.name, name);
  };
  if (const auto count = std::ranges::count_if(scope.fields, matches); count != 1) {
    std::vector<std::string> names;
    for (const Type& field : scope.fields) names.push_back(field.name);
    const std::string near = count == 0 ? Suggestion(name, names) : "";
    return UsageError(
        "there is {} field named {}; {}", count == 0 ? "no" : "more than one", Quote(name),
        !near.empty()   ? near
        : names.empty() ? "put a string in quotes, and name fields with --header or --schema"
                        : "the fields are " + Quote(Join(names, ", ")));
  }
  return FieldTerm(std::ranges::find_if(scope.fields, matches) - scope.fields.begin(), scope);
}

// Hive casts a decimal to an integer, a float or a boolean by way of a decimal(38,18).
Result<Term> ExplicitCast(const Term& term, const Type& to) {
  const Type& from = term->type;
  if (from.kind != Type::Kind::kDecimal || (from.scale <= 18 && from.size - from.scale <= 20) ||
      to.kind < Type::Kind::kBoolean || to.kind > Type::Kind::kFloat) {
    return CastTo(term, to);
  }
  HB_ASSIGN(const Term narrowed, CastTo(term, {from.kind, 38, 18}));
  return CastTo(narrowed, to);
}

Result<Term> BindOne(const Expression& expression, std::vector<Term> operands, const Scope& scope) {
  const std::string& text = expression.text;
  switch (expression.kind) {
    case Expression::Kind::kField:
      return BindField(text, scope);
    case Expression::Kind::kNumber:
      if (const std::optional<Term> number = NumberLiteral(text)) return *number;
      return UsageError("{} is not a number; put a name that starts with a digit in `backquotes`",
                        Quote(text));
    case Expression::Kind::kString:
      return Term(ConstantTerm(StringType(), Value::Text(text)));
    case Expression::Kind::kKeyword: {
      if (text != "null") return Term(ConstantTerm(BooleanType(), Value::Boolean(text == "true")));
      const auto null = ConstantTerm(StringType(), {});
      null->is_untyped = true;
      return Term(null);
    }
    case Expression::Kind::kMember:
      return MemberOf(operands[0], text);
    case Expression::Kind::kCast:
      return (text == "fit" ? FitTo : ExplicitCast)(operands[0], expression.type);
    default:
      return BindCall(expression, std::move(operands), scope);
  }
}

}  // namespace

bool CheckIsUtf8(Frame& frame, std::string_view text) {
  if (IsUtf8(text)) return true;
  frame.Fail(InputError("{} is not UTF-8; name its encoding with --charset", Quote(text)));
  return false;
}

Result<Term> Bind(const Expression& expression, const Scope& scope) {
  std::vector<Term> operands;
  for (const Expression& operand : expression.operands) {
    HB_ASSIGN(operands.emplace_back(), Bind(operand, scope));
  }
  const Result<Term> term = BindOne(expression, std::move(operands), scope);
  HB_TRY(AtCharacter(expression.position, term.status()));
  return term;
}

Term FieldTerm(size_t number, const Scope& scope) {
  auto node = std::make_shared<TermNode>(scope.fields[number],
                                         [number](Frame& frame) { return frame.Field(number); });
  node->type.read_size = 0;
  node->field = number;
  node->is_json = !scope.json_fields.empty() && scope.json_fields[number];
  return node;
}

Result<Term> BindCondition(const Expression& expression, const Scope& scope) {
  HB_ASSIGN(const Term term, Bind(expression, scope));
  if (term->type.kind == Type::Kind::kBoolean || term->is_untyped) return term;
  return UsageError("the condition is of the type {}, and not boolean; compare it with a value",
                    term->type.ToString());
}

std::vector<std::string> FunctionNames() {
  std::vector<std::string> names;
  const std::vector<std::string_view> operators = Split("and or not in between div case", ' ');
  for (const auto& [name, function] : FunctionsByName()) {
    if (name[0] >= 'a' && name[0] <= 'z' && !name.contains(' ') &&
        !std::ranges::contains(operators, name))
      names.emplace_back(name);
  }
  return names;
}

}  // namespace hbulk
