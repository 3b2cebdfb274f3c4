#include "records/value/schema.h"

#include <algorithm>
#include <array>

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

struct TypeName {
  std::string_view name;
  Type::Kind kind;
  uint32_t size;  // For text and decimals, the most that may be given.
};

constexpr auto kTypeNames = std::to_array<TypeName>({
    {"string", Type::Kind::kString, 0},       {"char", Type::Kind::kChar, 255},
    {"varchar", Type::Kind::kVarchar, 65535}, {"binary", Type::Kind::kBinary, 0},
    {"boolean", Type::Kind::kBoolean, 0},     {"tinyint", Type::Kind::kInteger, 1},
    {"smallint", Type::Kind::kInteger, 2},    {"int", Type::Kind::kInteger, 4},
    {"integer", Type::Kind::kInteger, 4},     {"bigint", Type::Kind::kInteger, 8},
    {"float", Type::Kind::kFloat, 4},         {"double", Type::Kind::kFloat, 8},
    {"decimal", Type::Kind::kDecimal, 38},    {"numeric", Type::Kind::kDecimal, 38},
    {"date", Type::Kind::kDate, 0},           {"timestamp", Type::Kind::kTimestamp, 0},
    {"array", Type::Kind::kArray, 0},         {"map", Type::Kind::kMap, 0},
    {"struct", Type::Kind::kStruct, 0},
});

class SchemaParser {
 public:
  explicit SchemaParser(std::string_view text) : rest_(text) {}

  Result<std::vector<Type>> ParseAll() {
    HB_ASSIGN(std::vector<Type> fields, ParseFields(0));
    if (!Trim(rest_).empty()) return Expected("a comma");
    return fields;
  }

  Result<Type> ParseOne() {
    HB_ASSIGN(Type type, ParseType(0));
    if (!Trim(rest_).empty()) return Expected("the end of the type");
    return type;
  }

 private:
  Status Expected(std::string_view what) const {
    return UsageError("expected {} at {}", what,
                      Trim(rest_).empty() ? "the end" : Quote(Trim(rest_)));
  }

  bool Take(char c) {
    rest_ = Trim(rest_);
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  Status Demand(char c) { return Take(c) ? Status() : Expected(Quote({&c, 1})); }

  std::string_view TakeWord() {
    const bool quoted = Take('`');
    const std::string_view word =
        rest_.substr(0, rest_.find_first_of(quoted ? "`" : " \t\r\n,:<>()"));
    rest_.remove_prefix(word.size());
    return !quoted || Take('`') ? word : "";
  }

  Result<uint32_t> TakeNumber(uint32_t least, uint32_t most) {
    const std::string_view before = rest_;
    const std::optional<uint32_t> number = ParseInteger<uint32_t>(TakeWord());
    if (number && *number >= least && *number <= most) return *number;
    rest_ = before;
    return Expected(StrFormat("a number from {} to {}", least, most));
  }

  Result<std::vector<Type>> ParseFields(size_t level) {
    std::vector<Type> fields;
    do {
      const std::string_view name = TakeWord();
      if (name.empty()) return Expected("a name");
      if (std::ranges::contains(fields, name, &Type::name))
        return UsageError("{} is there twice", Quote(name));
      Take(':');
      Type& field = fields.emplace_back(Type{.is_bare = true});
      if (!rest_.empty() && !rest_.starts_with(',')) {
        HB_ASSIGN(field, ParseType(level));
      }
      field.name = name;
    } while (Take(','));
    return fields;
  }

  Result<Type> ParseType(size_t level) {
    const std::string word = ToLower(TakeWord());
    const auto known = std::ranges::find(kTypeNames, word, &TypeName::name);
    if (known == kTypeNames.end()) {
      return UsageError(
          "{} is not a type; use string, char(N), varchar(N), binary, boolean, tinyint, smallint, "
          "int, bigint, float, double, decimal(P,S), date, timestamp, array, map or struct, and "
          "put a name with spaces in `backquotes`",
          Quote(word));
    }
    Type type{known->kind, known->size};
    if (type.is_collection()) {
      HB_TRY(ParseMembers(level + (type.kind == Type::Kind::kMap ? 2 : 1), type));
    } else if (type.kind == Type::Kind::kDecimal && !Take('(')) {
      type.size = 10;
    } else if (type.kind == Type::Kind::kDecimal) {
      HB_ASSIGN(type.size, TakeNumber(1, known->size));
      HB_ASSIGN(type.scale, Take(',') ? TakeNumber(0, type.size) : 0U);
      HB_TRY(Demand(')'));
    } else if (type.kind == Type::Kind::kChar || type.kind == Type::Kind::kVarchar) {
      HB_TRY(Demand('('));
      HB_ASSIGN(type.size, TakeNumber(1, known->size));
      HB_TRY(Demand(')'));
    }
    if (type.kind >= Type::Kind::kInteger && type.kind <= Type::Kind::kDecimal) {
      HB_ASSIGN(type.read_size, ParseReadSize());
    }
    return type;
  }

  // The size of the integer in "double from int", or zero if no "from" follows.
  Result<uint32_t> ParseReadSize() {
    const std::string_view before = rest_;
    if (!SameName(TakeWord(), "from")) {
      rest_ = before;
      return 0U;
    }
    const auto known = std::ranges::find(kTypeNames, ToLower(TakeWord()), &TypeName::name);
    if (known != kTypeNames.end() && known->kind == Type::Kind::kInteger) return known->size;
    return UsageError("after 'from' comes tinyint, smallint, int or bigint");
  }

  Status ParseMembers(size_t level, Type& type) {
    if (level > Type::kMaxLevels) {
      return UsageError("types nest deeper than the limit of {} levels, of which a map takes two",
                        Type::kMaxLevels);
    }
    HB_TRY(Demand('<'));
    if (type.kind == Type::Kind::kStruct) {
      HB_ASSIGN(type.members, ParseFields(level));
      return Demand('>');
    }
    HB_ASSIGN(type.members.emplace_back(), ParseType(level));
    if (type.kind == Type::Kind::kMap) {
      if (type.members[0].is_collection()) return UsageError("a map's key cannot be a collection");
      HB_TRY(Demand(','));
      HB_ASSIGN(type.members.emplace_back(), ParseType(level));
    }
    return Demand('>');
  }

  std::string_view rest_;
};

}  // namespace

std::string Type::ToString() const {
  if (read_size != 0) {
    return Type{kind, size, scale}.ToString() + " from " +
           Type{Kind::kInteger, read_size}.ToString();
  }
  const bool by_size = kind == Kind::kInteger || kind == Kind::kFloat;
  const std::string_view word = std::ranges::find_if(kTypeNames, [&](const TypeName& known) {
                                  return known.kind == kind && (!by_size || known.size == size);
                                })->name;
  if (kind == Kind::kDecimal) return StrFormat("{}({},{})", word, size, scale);
  if (kind == Kind::kChar || kind == Kind::kVarchar) return StrFormat("{}({})", word, size);
  if (!is_collection()) return std::string(word);
  std::vector<std::string> parts;
  for (const Type& member : members) {
    parts.push_back((kind == Kind::kStruct ? member.name + ":" : "") + member.ToString());
  }
  return StrFormat("{}<{}>", word, Join(parts, ","));
}

Result<std::vector<Type>> ParseSchema(std::string_view text) {
  return SchemaParser(text).ParseAll().Within("--schema");
}

Result<Type> ParseType(std::string_view text) { return SchemaParser(text).ParseOne(); }

}  // namespace hbulk
