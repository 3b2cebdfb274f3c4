#include "records/expression/expression.h"

#include <algorithm>
#include <cctype>

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

std::string SpellString(std::string_view value) {
  std::string text = "'";
  for (const char c : value) {
    if (c == '\'' || c == '\\') text += '\\';
    text += c >= 0 && c < ' ' ? StrFormat("\\u{:04x}", static_cast<int>(c)) : std::string(1, c);
  }
  return text + "'";
}

std::string Capitals(std::string word) {
  for (char& c : word) c = static_cast<char>(std::toupper(static_cast<uint8_t>(c)));
  return word;
}

std::string SpellOperator(const std::string& name, std::span<const Expression> operands) {
  std::vector<std::string> parts;
  for (const Expression& operand : operands) {
    const bool is_loose = operand.kind == Expression::Kind::kOperator && operand.text != "[]" &&
                          operand.text != "case" && name != "case";
    parts.push_back(is_loose ? "(" + operand.ToString() + ")" : operand.ToString());
  }
  if (name == "case") {
    std::string text = "CASE";
    for (size_t i = 0; i < parts.size(); ++i)
      text += (i % 2 == 1 ? " THEN " : i + 1 < parts.size() ? " WHEN " : " ELSE ") + parts[i];
    return text + " END";
  }
  if (name == "[]") return StrFormat("{}[{}]", parts[0], parts[1]);
  if (name == "in")
    return StrFormat("{} IN ({})", parts[0], Join(std::span(parts).subspan(1), ", "));
  if (name == "between") return StrFormat("{} BETWEEN {} AND {}", parts[0], parts[1], parts[2]);
  if (name.starts_with("is ")) return parts[0] + " " + Capitals(name);
  if (parts.size() == 1) return (name == "not" ? "NOT " : name) + parts[0];
  return Join(parts, " " + Capitals(name) + " ");
}

}  // namespace

Expression Expression::Make(Kind kind, std::string text, std::vector<Expression> operands) {
  Expression made{kind, std::move(text), std::move(operands)};
  for (const Expression& operand : made.operands) {
    made.depth = std::max(made.depth, operand.depth + 1);
    made.parts += operand.parts;
  }
  return made;
}

Expression Expression::Cast(std::string name, Expression operand, Type type) {
  Expression cast = Make(Kind::kCast, std::move(name), {std::move(operand)});
  cast.type = std::move(type);
  return cast;
}

Status Expression::CheckSize() const {
  if (depth > kMaxDepth) return TooDeepError();
  if (parts <= kMaxParts) return {};
  return UsageError("the expression has more than the limit of {} parts", FormatCount(kMaxParts));
}

std::string Expression::ToString() const {
  switch (kind) {
    case Kind::kField:
      return SpellName(text);
    case Kind::kNumber:
      return text;
    case Kind::kString:
      return SpellString(text);
    case Kind::kKeyword:
      return Capitals(text);
    case Kind::kOperator:
      return SpellOperator(text, operands);
    case Kind::kMember:
      return StrFormat("{}.{}", operands[0].ToString(), SpellName(text));
    case Kind::kCast:
      return StrFormat("{}({} AS {})", text, operands[0].ToString(), type.ToString());
    case Kind::kFunction:
      break;
  }
  std::vector<std::string> arguments;
  for (const Expression& operand : operands) arguments.push_back(operand.ToString());
  return StrFormat("{}({})", text, Join(arguments, ", "));
}

void Expression::ListFields(std::vector<std::string>& names) const {
  if (kind == Kind::kField) names.push_back(text);
  for (const Expression& operand : operands) operand.ListFields(names);
}

bool Expression::ReadsClock() const {
  return (kind == Kind::kFunction && operands.empty() && text != "array" && text != "map") ||
         std::ranges::any_of(operands, &Expression::ReadsClock);
}

std::vector<const Expression*> Expression::Conjuncts() const {
  if (kind != Kind::kOperator || text != "and") return {this};
  std::vector<const Expression*> all;
  for (const Expression& operand : operands) all.append_range(operand.Conjuncts());
  return all;
}

Status TooDeepError() {
  return UsageError("the expression nests deeper than the limit of {} levels",
                    Expression::kMaxDepth);
}

std::string SpellName(std::string_view name) {
  const auto in_word = [](uint8_t c) { return std::isalnum(c) != 0 || c == '_'; };
  constexpr std::string_view kKeywords =
      "null true false not case when select distinct current_date current_timestamp";
  if (!name.empty() && name[0] > '9' && std::ranges::all_of(name, in_word) &&
      !std::ranges::contains(Split(kKeywords, ' '), ToLower(name))) {
    return std::string(name);
  }
  std::string quoted = "`";
  for (const char c : name) quoted.append(c == '`' ? 2 : 1, c);
  return quoted + "`";
}

}  // namespace hbulk
