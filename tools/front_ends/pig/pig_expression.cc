#include "tools/front_ends/pig/pig_expression.h"

#include <map>

#include "base/text.h"
#include "records/expression/parser.h"
#include "records/mapping/mapping.h"
#include "tools/front_ends/script.h"

namespace hbulk {
namespace {

Status LacksInPig(std::string_view what) {
  return UnsupportedFeature(
      what,
      "STORE the result as text with Pig and LOAD that, or write it as a query for `hbulk spark`");
}

Expression WithOperands(const Expression& form, std::span<const Expression> operands) {
  if (form.kind == Expression::Kind::kField) return operands[form.text[0] - 'a'];
  std::vector<Expression> parts;
  for (const Expression& part : form.operands) parts.push_back(WithOperands(part, operands));
  Expression made = Expression::Make(form.kind, form.text, std::move(parts));
  made.type = form.type;
  return made;
}

// `form` is an expression in hbulk's syntax, in which a, b and c stand for the operands.
Result<PigValue> Formed(std::string_view form, const std::vector<Expression>& operands) {
  HB_ASSIGN(const Expression parsed, ParseAllOf(form, TakeExpression));
  PigValue made{WithOperands(parsed, operands)};
  HB_TRY(made.value.CheckSize());
  return made;
}

struct Builtin {
  std::string_view name;
  std::string_view types;  // For each argument: s for a chararray, i for an int, d for a double.
  std::string_view form;
};

constexpr auto kBuiltins = std::to_array<Builtin>({
    {"UPPER", "s", "upper(a)"},
    {"LOWER", "s", "lower(a)"},
    {"TRIM", "s", R"(regexp_replace(a, '^[\\x00- ]+|[\\x00- ]+\\z', ''))"},
    {"LTRIM", "s", "ltrim(a)"},
    {"RTRIM", "s", "regexp_replace(a, ' +$', '')"},
    {"SIZE", "s", "cast(length(a) AS bigint)"},
    {"SUBSTRING", "sii", "if(b >= 0 AND b < length(a) AND c >= b, substr(a, b + 1, c - b), NULL)"},
    {"REPLACE", "sss", "regexp_replace(a, b, c)"},
    {"REGEX_EXTRACT", "ssi", "if(a RLIKE b, regexp_extract(a, b, c), NULL)"},
    {"INDEXOF", "ss", "instr(a, b) - if(a = '' AND b = '', 0, 1)"},
    {"STARTSWITH", "ss", "locate(b, a) = 1"},
    {"ENDSWITH", "ss", "locate(reverse(b), reverse(a)) = 1"},
    {"ROUND", "d", "floor(a) + if(a - floor(a) >= 0.5D AND abs(a) < 1e18, 1, 0)"},
    {"FLOOR", "d", "if(abs(a) < 1e18 AND a <> 0, cast(floor(a) AS double), a)"},
    {"CEIL", "d",
     "if(abs(a) < 1e18 AND a <> 0, if(a < 0, -cast(floor(-a) AS double), ceil(a)), a)"},
});

std::string_view PigNameOf(const Type& type) {
  if (type.kind == Type::Kind::kInteger) return type.size == 8 ? "long" : "int";
  if (type.kind == Type::Kind::kFloat) return type.size == 8 ? "double" : "float";
  return type.kind == Type::Kind::kBoolean ? "boolean"
         : type.is_text()                  ? "chararray"
         : type.is_time()                  ? "datetime"
                                           : "map";
}

bool IsPigNull(const PigValue& operand) {
  return operand.value.kind == Expression::Kind::kKeyword && operand.value.text == "null";
}

class PigExpressionParser {
 public:
  PigExpressionParser(TokenReader& tokens, PigFlow& source) : in_(tokens), source_(source) {}

  Result<PigValue> Parse() {
    if (++depth_ > Expression::kMaxDepth) return TooDeepError();
    HB_ASSIGN(PigValue value, ParseChain("or"));
    if (in_.Take("?")) {
      HB_ASSIGN(PigValue yes, Parse());
      HB_TRY(in_.Demand(":"));
      HB_ASSIGN(PigValue no, Parse());
      HB_TRY(Harmonize(yes, no));
      HB_ASSIGN(value, Formed("CASE WHEN a THEN b WHEN NOT a THEN c END",
                              {value.value, yes.value, no.value}));
      value.is_bytes = yes.is_bytes || no.is_bytes;
    }
    --depth_;
    HB_TRY(TypeOf(value).status());
    return value;
  }

 private:
  Result<Type> TypeOf(const PigValue& operand) const { return source_.flow.TypeOf(operand.value); }

  // Casts a bytearray to the type of the other operand.
  Status Harmonize(PigValue& left, PigValue& right) const {
    HB_ASSIGN(const Type left_type, TypeOf(left));
    HB_ASSIGN(const Type right_type, TypeOf(right));
    if (IsPigNull(left) || IsPigNull(right)) return {};
    if (left.is_bytes != right.is_bytes) {
      PigValue& bytes = left.is_bytes ? left : right;
      HB_ASSIGN(bytes,
                CastAsPig(bytes, PigNameOf(left.is_bytes ? right_type : left_type), source_.flow));
    } else if (left_type.is_time() || (left_type.kind != right_type.kind &&
                                       !(left_type.is_number() && right_type.is_number()))) {
      return LacksInPig(
          StrFormat("an operator for {} and {}", PigNameOf(left_type), PigNameOf(right_type)));
    }
    return {};
  }

  Result<PigValue> ParseChain(const std::string& word) {
    std::vector<Expression> operands;
    PigValue last;
    do {
      HB_ASSIGN(last, word == "or" ? ParseChain("and") : ParseCondition());
      operands.push_back(last.value);
    } while (in_.Take(word));
    if (operands.size() == 1) return last;
    return PigValue{Expression::Make(Expression::Kind::kOperator, word, std::move(operands))};
  }

  Result<PigValue> ParseCondition() {
    bool is_negated = false;
    while (in_.Take("not")) is_negated = !is_negated;
    HB_ASSIGN(PigValue left, ParseArithmetic(false));
    HB_ASSIGN(left, ParseComparison(left));
    return is_negated ? Formed("NOT a", {left.value}) : left;
  }

  Result<PigValue> ParseComparison(PigValue left) {
    if (in_.Take("is")) {
      const bool is_negated = in_.Take("not");
      HB_TRY(in_.Demand("NULL"));
      return Formed(is_negated ? "a IS NOT NULL" : "a IS NULL", {left.value});
    }
    if (in_.Take("matches")) {
      if (in_.Peek().kind != Token::Kind::kString) return in_.Expected("a pattern in quotes");
      std::string pattern = Syntax{.text = std::string(in_.Next().text)}.Value();
      // Flags must stay at the start.
      const size_t flags =
          pattern.starts_with("(?") && pattern.find_first_not_of("is", 2) == pattern.find(')')
              ? pattern.find(')') + 1
              : 0;
      pattern = StrFormat("{}^(?:{})\\z", pattern.substr(0, flags), pattern.substr(flags));
      return Formed("a RLIKE b",
                    {left.value, Expression::Make(Expression::Kind::kString, pattern)});
    }
    if (in_.Take("in")) return ParseIn(left);
    static const std::map<std::string, std::string_view> signs = {
        {"==", "="},  {"eq", "="},   {"!=", "<>"}, {"neq", "<>"}, {"<", "<"},   {"lt", "<"},
        {"<=", "<="}, {"lte", "<="}, {">", ">"},   {"gt", ">"},   {">=", ">="}, {"gte", ">="}};
    const auto sign = signs.find(ToLower(in_.Peek().text));
    if (sign == signs.end()) return left;
    in_.Next();
    HB_ASSIGN(PigValue right, ParseArithmetic(false));
    return Compared(left, sign->second, right);
  }

  // Pig widens both numbers, where Hive would read a constant in its field's type.
  Result<PigValue> Compared(PigValue left, std::string_view sign, PigValue right) const {
    HB_TRY(Harmonize(left, right));
    HB_ASSIGN(const PigValue either, Formed("coalesce(a, b)", {left.value, right.value}));
    HB_ASSIGN(const Type common, TypeOf(either));
    for (PigValue* side : {&left, &right}) {
      if (common.kind != Type::Kind::kFloat) break;
      HB_ASSIGN(*side, CastAsPig(*side, PigNameOf(common), source_.flow));
    }
    return Formed(StrFormat("a {} b", sign), {left.value, right.value});
  }

  Result<PigValue> ParseIn(const PigValue& left) {
    std::vector<Expression> tests;
    HB_TRY(in_.Demand("("));
    do {
      HB_ASSIGN(const PigValue item, Parse());
      HB_ASSIGN(const PigValue test, Compared(left, "=", item));
      tests.push_back(test.value);
    } while (in_.Take(",") && tests.size() * tests[0].parts < Expression::kMaxParts);
    HB_TRY(in_.Demand(")"));
    return PigValue{tests.size() == 1
                        ? tests[0]
                        : Expression::Make(Expression::Kind::kOperator, "or", std::move(tests))};
  }

  Result<PigValue> ParseArithmetic(bool multiplies) {
    const auto parse_operand = [&] { return multiplies ? ParsePrefixed() : ParseArithmetic(true); };
    HB_ASSIGN(PigValue left, parse_operand());
    while (multiplies ? in_.Peek().IsOneOf({"*", "/", "%"}) : in_.Peek().IsOneOf({"+", "-"})) {
      const std::string_view sign = in_.Next().text;
      HB_ASSIGN(PigValue right, parse_operand());
      if (left.is_bytes && right.is_bytes) {
        HB_ASSIGN(left, CastAsPig(left, sign == "%" ? "int" : "double", source_.flow));
      }
      HB_TRY(Harmonize(left, right));
      HB_ASSIGN(const PigValue either, Formed("coalesce(a, b)", {left.value, right.value}));
      HB_ASSIGN(const Type type, TypeOf(either));
      if (!type.is_number()) return UsageError("{} takes numbers; CONCAT joins text", Quote(sign));
      // Pig divides in the type of the operands.
      const std::string form = sign != "/" || type.ToString() == "double"
                                   ? StrFormat("a {} b", sign)
                               : type.kind == Type::Kind::kInteger
                                   ? StrFormat("cast(a DIV b AS {})", type.ToString())
                                   : "cast(cast(a AS float) / cast(b AS float) AS float)";
      HB_ASSIGN(left, Formed(form, {left.value, right.value}));
    }
    return left;
  }

  Result<PigValue> ParsePrefixed() {
    const bool is_cast =
        in_.Peek().Is("(") && in_.Peek(2).Is(")") &&
        in_.Peek(1).IsOneOf({"int", "long", "float", "double", "chararray", "bytearray", "boolean",
                             "datetime", "biginteger", "bigdecimal"});
    if (!is_cast && !in_.Peek().Is("-")) return ParseLookUps();
    if (++depth_ > Expression::kMaxDepth) return TooDeepError();
    const std::string type = is_cast ? ToLower(in_.Peek(1).text) : "";
    for (int i = is_cast ? 3 : 1; i > 0; --i) in_.Next();
    HB_ASSIGN(PigValue operand, ParsePrefixed());
    --depth_;
    if (is_cast) return CastAsPig(operand, type, source_.flow);
    HB_ASSIGN(operand, operand.is_bytes ? CastAsPig(operand, "double", source_.flow) : operand);
    return Formed("-a", {operand.value});
  }

  Result<PigValue> ParseLookUps() {
    HB_ASSIGN(PigValue value, ParseAtom());
    if (!in_.Take("#")) return value;
    HB_ASSIGN(const PigValue key, ParseAtom());
    HB_ASSIGN(const PigValue entry, Formed("a[b]", {value.value, key.value}));
    return PigValue{entry.value, value.is_bytes};
  }

  Result<PigValue> ParseAtom() {
    using enum Expression::Kind;
    const Token& token = in_.Peek();
    if (in_.Take("(")) {
      HB_ASSIGN(const PigValue inner, Parse());
      if (in_.Peek().Is(",")) return LacksInPig("Pig's tuples");
      HB_TRY(in_.Demand(")"));
      return inner;
    }
    if (token.kind == Token::Kind::kString)
      return PigValue{
          Expression::Make(kString, Syntax{.text = std::string(in_.Next().text)}.Value())};
    if (token.kind == Token::Kind::kNumber) return ParseNumber(ToLower(in_.Next().text));
    if (token.IsOneOf({"null", "true", "false"}))
      return PigValue{Expression::Make(kKeyword, ToLower(in_.Next().text))};
    if (in_.Take("case")) return ParseCase();
    if (token.kind == Token::Kind::kWord && (in_.Peek(1).Is("(") || in_.Peek(1).Is(".")))
      return ParseCall();
    HB_ASSIGN(const size_t place, TakePigField(in_, source_));
    if (source_.has_schema)
      return PigValue{source_.flow.fields[place].value, source_.bytes_fields[place]};
    std::vector<Type>& inputs = source_.flow.inputs;
    while (inputs.size() <= place) inputs.push_back({.name = StrFormat("f{}", inputs.size())});
    return PigValue{Expression::Make(kField, inputs[place].name), true};
  }

  static Result<PigValue> ParseNumber(std::string text) {
    if (text.ends_with("bd") || text.ends_with("bi"))
      return LacksInPig("Pig's bigdecimal and biginteger");
    const bool is_float = text.ends_with('f');
    if (is_float) text.pop_back();
    if (is_float || text.find_first_of(".e") != std::string::npos) text += 'D';
    return Formed(is_float ? "cast(a AS float)" : "a",
                  {Expression::Make(Expression::Kind::kNumber, text)});
  }

  // Pig reads a CASE as nested conditions, of which a null makes the result null.
  Result<PigValue> ParseCase() {
    std::optional<PigValue> subject;
    if (!in_.Peek().Is("when")) {
      HB_ASSIGN(subject, Parse());
    }
    std::vector<Expression> operands;
    std::vector<PigValue> results;
    while (in_.Take("when") && operands.size() < 3 * Expression::kMaxDepth) {
      HB_ASSIGN(PigValue test, Parse());
      HB_ASSIGN(test, subject ? Compared(*subject, "=", test) : test);
      HB_TRY(in_.Demand("THEN"));
      HB_ASSIGN(results.emplace_back(), Parse());
      HB_ASSIGN(const PigValue is_null, Formed("a IS NULL", {test.value}));
      operands.append_range(
          std::array{is_null.value, Expression(), test.value, results.back().value});
    }
    if (in_.Take("else")) {
      HB_ASSIGN(results.emplace_back(), Parse());
      operands.push_back(results.back().value);
    }
    HB_TRY(in_.Demand("END"));
    if (std::ranges::contains(results, true, &PigValue::is_bytes))
      return LacksInPig("a CASE that gives a bytearray");
    return PigValue{Expression::Make(Expression::Kind::kOperator, "case", std::move(operands))};
  }

  Result<PigValue> ParseCall() {
    std::string name(in_.Next().text);
    while (in_.Take(".")) name += StrFormat(".{}", in_.Next().text);
    if (constexpr std::string_view kPackage = "org.apache.pig.builtin."; name.starts_with(kPackage))
      name.erase(0, kPackage.size());
    if (!in_.Take("(")) return LacksInPig("Pig's tuples");
    const auto* builtin = std::ranges::find(kBuiltins, name, &Builtin::name);
    if (builtin == kBuiltins.end() && name != "CONCAT" && name != "ABS" && name != "TOMAP")
      return LacksInPig("Pig's function " + Quote(name));
    std::vector<PigValue> arguments;
    do {
      HB_ASSIGN(arguments.emplace_back(), Parse());
    } while (in_.Take(","));
    HB_TRY(in_.Demand(")"));
    if (builtin == kBuiltins.end()) return CallOfAnyTypes(name, arguments);
    if (arguments.size() != builtin->types.size())
      return LacksInPig(StrFormat("{} with {}", name, CountOf(arguments.size(), "argument")));
    if (name == "SIZE" && arguments[0].is_bytes)
      return Formed("cast(octet_length(a) AS bigint)", {arguments[0].value});
    std::vector<Expression> operands;
    for (size_t i = 0; i < arguments.size(); ++i) {
      HB_ASSIGN(operands.emplace_back(), Argument(name, arguments[i], builtin->types[i]));
    }
    return Formed(builtin->form, operands);
  }

  Result<Expression> Argument(const std::string& function, const PigValue& argument,
                              char letter) const {
    HB_ASSIGN(const Type type, TypeOf(argument));
    const std::string_view wanted = letter == 's' ? "chararray" : letter == 'i' ? "int" : "double";
    // ROUND has a form of its own for a float.
    const bool widens =
        letter == 'd' && (type.kind == Type::Kind::kInteger ? function != "ROUND" : type.size == 8);
    if (!argument.is_bytes && !IsPigNull(argument) && PigNameOf(type) != wanted && !widens)
      return LacksInPig(StrFormat("{} of the type {}", function, PigNameOf(type)));
    HB_ASSIGN(const PigValue cast, CastAsPig(argument, wanted, source_.flow));
    return cast.value;
  }

  Result<PigValue> CallOfAnyTypes(const std::string& name, std::vector<PigValue>& arguments) const {
    if (name == "ABS") {
      if (arguments.size() != 1) return UsageError("ABS takes one argument");
      HB_ASSIGN(const PigValue number, arguments[0].is_bytes
                                           ? CastAsPig(arguments[0], "double", source_.flow)
                                           : arguments[0]);
      HB_ASSIGN(const Type type, TypeOf(number));
      return Formed(type.ToString() == "float" ? "cast(abs(a) AS float)" : "abs(a)",
                    {number.value});
    }
    std::vector<Expression> operands;
    for (const PigValue& argument : arguments) {
      HB_ASSIGN(operands.emplace_back(), Argument(name, argument, 's'));
    }
    const bool is_concat = name == "CONCAT";
    return PigValue{Expression::Make(Expression::Kind::kFunction, is_concat ? "concat" : "map",
                                     std::move(operands)),
                    is_concat && !std::ranges::contains(arguments, false, &PigValue::is_bytes)};
  }

  TokenReader& in_;
  PigFlow& source_;
  size_t depth_ = 0;
};

// Pig reads 7L as a long only from a bytearray. As an integer, the chararray NaN is zero, and one
// below the range is the least integer.
std::string FormOfCastFromText(const Type& type, bool is_bytes) {
  const std::string name = type.ToString();
  if (type.kind == Type::Kind::kBoolean)
    return "CASE lower(a) WHEN 'true' THEN TRUE WHEN 'false' THEN FALSE END";
  if (!is_bytes && type.kind == Type::Kind::kInteger) {
    return StrFormat(
        "coalesce(fit({1} AS {0}), CASE WHEN double(a) <= {2} OR double(a) = double('NaN') THEN "
        "cast(double(a) AS {0}) END)",
        name, type.size == 8 ? "translate(a, 'lL', 'xx')" : "a",
        type.size == 8 ? "9223372036854775808D" : "2147483648D");
  }
  return StrFormat("fit(a AS {})", name);
}

}  // namespace

Result<PigValue> TakePigExpression(TokenReader& tokens, PigFlow& source) {
  return PigExpressionParser(tokens, source).Parse();
}

Result<size_t> TakePigField(TokenReader& tokens, const PigFlow& source) {
  const std::vector<Flow::Field>& fields = source.flow.fields;
  const bool is_number = tokens.Take("$");
  if (!is_number && tokens.Peek().kind != Token::Kind::kWord)
    return tokens.Expected("a field, a value or a function");
  const std::string name(tokens.Next().text);
  const size_t place = is_number
                           ? ParseInteger<size_t>(name).value_or(SIZE_MAX)
                           : std::ranges::find(fields, name, &Flow::Field::name) - fields.begin();
  if (place < (is_number && !source.has_schema ? Mapping::kMaxFields : fields.size())) return place;
  std::vector<std::string> names;
  for (const Flow::Field& field : fields) names.push_back(field.name);
  const std::string near = is_number ? "" : Suggestion(name, names);
  return UsageError("there is no field {}; {}", Quote((is_number ? "$" : "") + name),
                    near.empty() ? "name the fields in LOAD's AS" : near);
}

Result<Type> PigScalarType(std::string_view name) {
  static const std::map<std::string, std::string_view> types = {
      {"bytearray", "string"}, {"chararray", "string"},  {"int", "int"},
      {"long", "bigint"},      {"float", "float"},       {"double", "double"},
      {"boolean", "boolean"},  {"datetime", "timestamp"}};
  const auto found = types.find(ToLower(name));
  if (found != types.end()) return ParseType(found->second);
  return UnsupportedFeature("Pig's type " + Quote(ToLower(name)),
                            "load the field as chararray, which stores it as written");
}

Result<PigValue> CastAsPig(const PigValue& operand, std::string_view type_name, const Flow& flow) {
  HB_ASSIGN(const Type from, flow.TypeOf(operand.value));
  HB_ASSIGN(const Type to, PigScalarType(type_name));
  if (SameName(type_name, "bytearray") && operand.is_bytes) return operand;
  if (SameName(type_name, "bytearray") || from.is_collection() || from.is_time() != to.is_time())
    return LacksInPig(StrFormat("a cast from {} to {}", PigNameOf(from), type_name));
  if (from.ToString() == to.ToString()) return PigValue{operand.value};
  if (from.is_text() && !IsPigNull(operand))
    return Formed(FormOfCastFromText(to, operand.is_bytes), {operand.value});
  const bool prints_boolean = from.kind == Type::Kind::kBoolean && to.is_text();
  return Formed(prints_boolean ? "lower(a)" : StrFormat("cast(a AS {})", to.ToString()),
                {operand.value});
}

}  // namespace hbulk
