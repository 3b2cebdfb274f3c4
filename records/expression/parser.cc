#include "records/expression/parser.h"

#include <array>

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

// How tightly an operator binds in Hive, from the loosest to the tightest.
enum class Binding : uint8_t {
  kOr,
  kAnd,
  kNot,
  kIs,
  kEquality,
  kOrder,
  kBitOr,
  kBitAnd,
  kConcat,
  kSum,
  kProduct,
  kBitXor,
  kSign,
};

struct Infix {
  std::string_view written;
  Binding binding;
  std::string_view name;  // If it differs from what is written.
};

constexpr auto kInfixes = std::to_array<Infix>({
    {"or", Binding::kOr},
    {"and", Binding::kAnd},
    {"is", Binding::kIs},
    {"=", Binding::kEquality},
    {"==", Binding::kEquality, "="},
    {"<>", Binding::kEquality},
    {"!=", Binding::kEquality, "<>"},
    {"<=>", Binding::kEquality},
    {"<", Binding::kOrder},
    {"<=", Binding::kOrder},
    {">", Binding::kOrder},
    {">=", Binding::kOrder},
    {"like", Binding::kOrder},
    {"rlike", Binding::kOrder},
    {"regexp", Binding::kOrder, "rlike"},
    {"in", Binding::kOrder},
    {"between", Binding::kOrder},
    {"|", Binding::kBitOr},
    {"&", Binding::kBitAnd},
    {"||", Binding::kConcat},
    {"+", Binding::kSum},
    {"-", Binding::kSum},
    {"*", Binding::kProduct},
    {"/", Binding::kProduct},
    {"%", Binding::kProduct},
    {"div", Binding::kProduct},
    {"^", Binding::kBitXor},
});

Result<std::string> ValueOfHiveString(const Token& token) {
  std::string value;
  for (std::string_view rest = token.text.substr(1, token.text.size() - 2); !rest.empty();) {
    const char c = std::exchange(rest, rest.substr(1))[0];
    // Hive leaves the backslash before a wildcard, for LIKE.
    if (c != '\\' || rest[0] == '%' || rest[0] == '_') {
      value += c;
    } else if (const std::string code = ToLower(rest.substr(0, 3));
               rest[0] == 'u' && code >= "ud8" && code <= "udf") {
      return AtCharacter(token.position,
                         UsageError("a string has half of a surrogate pair; write the character"));
    } else if (rest[0] == 'Z') {
      value += '\x1A';
      rest.remove_prefix(1);
    } else if (rest[0] < '2' || rest[0] > '9') {
      AppendJavaEscape(rest, value);
    }
  }
  return value;
}

class ExpressionParser {
 public:
  explicit ExpressionParser(TokenReader& tokens) : in_(tokens) {}

  // Takes operators that bind at least as tightly as `least`.
  Result<Expression> Parse(Binding least = Binding::kOr) {
    if (++depth_ > 2 * Expression::kMaxDepth)
      return AtCharacter(in_.Peek().position, TooDeepError());
    HB_ASSIGN(Expression left, ParsePrefixed());
    while (true) {
      const bool is_negated =
          in_.Peek().Is("not") && in_.Peek(1).IsOneOf({"like", "rlike", "regexp", "in", "between"});
      const Token& token = in_.Peek(is_negated ? 1 : 0);
      const auto* infix =
          std::ranges::find_if(kInfixes, [&](const Infix& one) { return token.Is(one.written); });
      if (infix == kInfixes.end() || infix->binding < least) break;
      in_.Take("not");
      in_.Next();
      HB_ASSIGN(left, ParseInfix(*infix, token, std::move(left)));
      if (is_negated) {
        HB_ASSIGN(left, Operator("not", token, {std::move(left)}));
      }
    }
    --depth_;
    return left;
  }

  // Takes expressions, and the closing bracket after them.
  Status ParseList(std::vector<Expression>& list) {
    do {
      HB_ASSIGN(list.emplace_back(), Parse());
    } while (in_.Take(","));
    return in_.Take(")") ? Status() : in_.Expected("a comma or ')'");
  }

 private:
  using Kind = Expression::Kind;

  static Result<Expression> Placed(const Token& token, Expression made) {
    made.position = token.position;
    HB_TRY(AtCharacter(token.position, made.CheckSize()));
    return made;
  }

  static Result<Expression> Operator(std::string_view name, const Token& token,
                                     std::vector<Expression> operands) {
    return Placed(token, Expression::Make(Kind::kOperator, std::string(name), std::move(operands)));
  }

  Result<Expression> ParseInfix(const Infix& infix, const Token& token, Expression left) {
    const std::string_view name = infix.name.empty() ? infix.written : infix.name;
    const auto tighter = static_cast<Binding>(std::to_underlying(infix.binding) + 1);
    if (name == "is") return ParseIs(token, std::move(left));
    std::vector<Expression> operands;
    operands.push_back(std::move(left));
    if (name == "in") {
      HB_TRY(in_.Demand("("));
      HB_TRY(ParseList(operands));
      return Operator(name, token, std::move(operands));
    }
    // A chain of one of these is a single operator, so that its length adds no depth.
    const bool chains = name == "and" || name == "or" || name == "||";
    do {
      HB_ASSIGN(operands.emplace_back(), Parse(tighter));
    } while (chains && in_.Take(name));
    if (name == "between") {
      HB_TRY(in_.Demand("AND"));
      HB_ASSIGN(operands.emplace_back(), Parse(tighter));
    }
    return Operator(name, token, std::move(operands));
  }

  Result<Expression> ParseIs(const Token& token, Expression left) {
    const bool is_negated = in_.Take("not");
    if (in_.Take("distinct")) {
      HB_TRY(in_.Demand("FROM"));
      HB_ASSIGN(Expression right, Parse(Binding::kOrder));
      HB_ASSIGN(Expression same, Operator("<=>", token, {std::move(left), std::move(right)}));
      return is_negated ? same : Operator("not", token, {same});
    }
    if (!in_.Peek().IsOneOf({"null", "true", "false"})) return in_.Expected("NULL, TRUE or FALSE");
    return Operator((is_negated ? "is not " : "is ") + ToLower(in_.Next().text), token,
                    {std::move(left)});
  }

  Result<Expression> ParsePrefixed() {
    const Token& token = in_.Peek();
    if (token.IsOneOf({"not", "!", "-", "+", "~"})) {
      in_.Next();
      HB_ASSIGN(Expression operand, Parse(token.Is("not") ? Binding::kNot : Binding::kSign));
      return Operator(token.IsOneOf({"not", "!"}) ? "not" : token.text, token,
                      {std::move(operand)});
    }
    HB_ASSIGN(Expression value, ParseAtom());
    while (in_.Peek().Is("[") || (in_.Peek().Is(".") && in_.Peek(1).is_name())) {
      if (const Token& mark = in_.Next(); mark.Is(".")) {
        const Token& name = in_.Next();
        HB_ASSIGN(value, Placed(name, Expression::Make(Kind::kMember, name.Name(), {value})));
      } else {
        HB_ASSIGN(Expression index, Parse());
        HB_TRY(in_.Demand("]"));
        HB_ASSIGN(value, Operator("[]", mark, {std::move(value), std::move(index)}));
      }
    }
    return value;
  }

  Result<Expression> ParseAtom() {
    const Token& token = in_.Peek();
    if (in_.Take("(")) {
      HB_ASSIGN(Expression inner, Parse());
      HB_TRY(in_.Demand(")"));
      return inner;
    }
    if (token.kind == Token::Kind::kString) return ParseString();
    if (token.kind == Token::Kind::kNumber)
      return Placed(token, Expression::Make(Kind::kNumber, std::string(in_.Next().text)));
    if (!token.is_name() || token.IsOneOf({"select", "distinct"}))
      return in_.Expected("a field, a value or a function");
    in_.Next();
    const std::string word = ToLower(token.Name());
    if (token.IsOneOf({"null", "true", "false"}))
      return Placed(token, Expression::Make(Kind::kKeyword, word));
    if (token.Is("case")) return ParseCase(token);
    if (token.IsOneOf({"date", "timestamp"}) && in_.Peek().kind == Token::Kind::kString) {
      HB_ASSIGN(Expression text, ParseString());
      const Type type{word == "date" ? Type::Kind::kDate : Type::Kind::kTimestamp};
      return Placed(token, Expression::Cast("fit", std::move(text), type));
    }
    if (in_.Take("(")) return ParseCall(token, word);
    if (token.IsOneOf({"current_date", "current_timestamp"}))
      return Placed(token, Expression::Make(Kind::kFunction, word));
    return Placed(token, Expression::Make(Kind::kField, token.Name()));
  }

  Result<Expression> ParseString() {
    const Token& token = in_.Next();
    if (in_.Peek().kind == Token::Kind::kString) {
      return AtCharacter(
          in_.Peek().position,
          UsageError("two strings stand together; write a quote in a string as \\', and join "
                     "strings with ||"));
    }
    HB_ASSIGN(std::string value, ValueOfHiveString(token));
    return Placed(token, Expression::Make(Kind::kString, std::move(value)));
  }

  // The opening bracket has been taken.
  Result<Expression> ParseCall(const Token& token, std::string name) {
    if (name == "cast" || name == "fit") {
      HB_ASSIGN(Expression operand, Parse());
      HB_TRY(in_.Demand("AS"));
      HB_ASSIGN(Type type, ParseTypeInCast());
      return Placed(token, Expression::Cast(name, std::move(operand), std::move(type)));
    }
    if (name == "extract" && in_.Peek(1).Is("from") &&
        in_.Peek().IsOneOf(
            {"year", "quarter", "month", "day", "dayofweek", "hour", "minute", "second"})) {
      name = ToLower(in_.Next().text);
      in_.Next();
    }
    std::vector<Expression> arguments;
    if (!in_.Take(")")) HB_TRY(ParseList(arguments));
    // Hive takes int(x) for cast(x AS int).
    if (const Result<Type> type = ParseType(name); type.ok() && arguments.size() == 1)
      return Placed(token, Expression::Cast("cast", std::move(arguments[0]), *type));
    return Placed(token, Expression::Make(Kind::kFunction, name, std::move(arguments)));
  }

  // Takes the bracket that closes the cast too.
  Result<Type> ParseTypeInCast() {
    const Token& first = in_.Peek();
    for (int open = 0; open > 0 || !in_.Peek().Is(")");) {
      if (in_.Peek().kind == Token::Kind::kEnd) return in_.Expected("')'");
      open += in_.Peek().Is("(") ? 1 : in_.Peek().Is(")") ? -1 : 0;
      in_.Next();
    }
    const Result<Type> type = ParseType({first.text.data(), in_.Next().text.data()});
    HB_TRY(AtCharacter(first.position, type.status()));
    if (type->read_size == 0) return type;
    return AtCharacter(first.position, UsageError("a cast takes one type; write two casts"));
  }

  Result<Expression> ParseCase(const Token& token) {
    std::optional<Expression> subject;
    if (!in_.Peek().Is("when")) {
      HB_ASSIGN(subject, Parse());
    }
    std::vector<Expression> operands;
    size_t parts = 0;
    do {
      const Token& when = in_.Peek();
      HB_TRY(in_.Demand("WHEN"));
      HB_ASSIGN(Expression condition, Parse());
      HB_ASSIGN(operands.emplace_back(),
                subject ? Operator("=", when, {*subject, condition}) : condition);
      // Each WHEN has a copy of the subject.
      parts += operands.back().parts;
      if (parts > Expression::kMaxParts) break;
      HB_TRY(in_.Demand("THEN"));
      HB_ASSIGN(operands.emplace_back(), Parse());
    } while (in_.Peek().Is("when"));
    if (in_.Take("else")) {
      HB_ASSIGN(operands.emplace_back(), Parse());
    }
    HB_ASSIGN(Expression whole, Operator("case", token, std::move(operands)));
    HB_TRY(in_.Demand("END"));
    return whole;
  }

  TokenReader& in_;
  size_t depth_ = 0;
};

}  // namespace

Result<Expression> TakeExpression(TokenReader& tokens) { return ExpressionParser(tokens).Parse(); }

Result<std::string> TakeAlias(TokenReader& tokens) {
  const bool follows = tokens.Peek().is_name() &&
                       !tokens.Peek().IsOneOf({"from", "select", "where", "limit", "union", "order",
                                               "sort", "cluster", "distribute", "group", "having",
                                               "join", "lateral", "over"});
  return tokens.Take("as") || follows ? tokens.TakeName() : std::string();
}

Result<std::vector<SelectItem>> TakeSelectList(TokenReader& tokens) {
  std::vector<SelectItem> items;
  do {
    SelectItem& item = items.emplace_back();
    if (tokens.Peek().is_name() && tokens.Peek(1).Is(".") && tokens.Peek(2).Is("*")) {
      item.name = tokens.Next().Name();
      tokens.Next();
    }
    if (tokens.Take("*")) continue;
    HB_ASSIGN(const Expression value, TakeExpression(tokens));
    HB_ASSIGN(item.name, TakeAlias(tokens));
    const bool has_name =
        value.kind == Expression::Kind::kField || value.kind == Expression::Kind::kMember;
    if (item.name.empty()) item.name = has_name ? value.text : StrFormat("_c{}", items.size() - 1);
    item.value = value;
  } while (tokens.Take(","));
  return items;
}

Result<std::vector<std::vector<Expression>>> TakeRows(TokenReader& tokens) {
  std::vector<std::vector<Expression>> rows;
  do {
    const size_t position = tokens.Peek().position;
    HB_TRY(tokens.Demand("("));
    HB_TRY(ExpressionParser(tokens).ParseList(rows.emplace_back()));
    if (rows.back().size() != rows[0].size()) {
      return AtCharacter(position,
                         UsageError("this row has {}, but the first has {}",
                                    CountOf(rows.back().size(), "value"), rows[0].size()));
    }
  } while (tokens.Take(","));
  return rows;
}

}  // namespace hbulk
