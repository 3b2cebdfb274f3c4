// The functions that take a regular expression, which must be a constant.
#include "base/text.h"
#include "records/expression/functions/function.h"
#include "records/expression/functions/java_regex.h"

namespace hbulk {
namespace {

Result<Term> BindRlike(Call& call) {
  HB_ASSIGN(const auto regex, JavaRegex::Compile(call.Constant(1)));
  // In Hive, an empty pattern matches nothing.
  const auto test = [regex, is_empty = call.Constant(1).empty()](Frame& frame, Value text) {
    return Value::Boolean(!is_empty && JavaRegex::Matcher(*regex, text.text(), frame).Find());
  };
  return Strict(BooleanType(), test, call[0]);
}

Result<Term> BindExtract(Call& call) {
  HB_ASSIGN(const auto regex, JavaRegex::Compile(call.Constant(1)));
  const Value group = call.size() == 3 ? call[2]->constant.value_or(Value()) : Value::Integer(1);
  if (group.is_null() || static_cast<uint64_t>(group.integer()) > regex->group_count()) {
    return UsageError(
        "regexp_extract takes a constant group from 0 to {} here; 0 is the whole match",
        regex->group_count());
  }
  const auto extract = [=](Frame& frame, Value text) {
    JavaRegex::Matcher matcher(*regex, text.text(), frame);
    return Value::Text(matcher.Find() ? matcher.Group(group.integer()) : text.text().substr(0, 0));
  };
  return Strict(StringType(), extract, call[0]);
}

// Some text of a replacement, and the group that follows it.
struct ReplacementPiece {
  std::string text;
  std::optional<size_t> group;
};

Result<std::vector<ReplacementPiece>> ParseReplacement(std::string_view text, size_t group_count) {
  std::vector<ReplacementPiece> pieces(1);
  const auto digit_at = [&](size_t at) -> size_t {
    return at < text.size() && text[at] >= '0' && text[at] <= '9' ? text[at] - '0' : 1000;
  };
  for (size_t at = 0; at < text.size(); ++at) {
    const bool is_escape = text[at] == '\\' && at + 1 < text.size();
    if (is_escape || (text[at] != '$' && text[at] != '\\')) {
      at += is_escape ? 1 : 0;
      pieces.back().text += text[at];
      continue;
    }
    size_t group = digit_at(++at);
    if (group > group_count) {
      return UsageError("the replacement {} has a stray backslash, or a $ that names no group",
                        Quote(text));
    }
    while (10 * group + digit_at(at + 1) <= group_count) group = 10 * group + digit_at(++at);
    pieces.back().group = group;
    pieces.emplace_back();
  }
  return pieces;
}

Result<Term> BindRegexpReplace(Call& call) {
  HB_ASSIGN(const auto regex, JavaRegex::Compile(call.Constant(1)));
  HB_ASSIGN(const auto pieces, ParseReplacement(call.Constant(2), regex->group_count()));
  const auto replace = [=](Frame& frame, Value value) {
    Buffer& text = frame.Draft();
    const char* copied = value.text().begin();
    for (JavaRegex::Matcher matcher(*regex, value.text(), frame);
         frame.Fits(text.size()) && matcher.Find();) {
      text.Append({std::exchange(copied, matcher.Group(0).end()), matcher.Group(0).begin()});
      for (const auto& [literal, group] : pieces) {
        text.Append(literal);
        if (group && !matcher.Group(*group).empty()) text.Append(matcher.Group(*group));
      }
    }
    text.Append({copied, value.text().end()});
    return frame.Keep(text.view());
  };
  return Strict(StringType(), replace, call[0]);
}

// As Java's Pattern.split, which makes no empty first piece for an empty match.
std::vector<Value> SplitAt(const JavaRegex& regex, std::string_view text, size_t most,
                           Frame& frame) {
  std::vector<Value> pieces;
  const char* start = text.begin();
  for (JavaRegex::Matcher matcher(regex, text, frame);
       pieces.size() + 1 < most && frame.Fits(pieces.size() * sizeof(Value)) && matcher.Find();) {
    const std::string_view match = matcher.Group(0);
    if (match.end() != text.begin())
      pieces.push_back(Value::Text({std::exchange(start, match.end()), match.begin()}));
  }
  pieces.push_back(Value::Text({start, text.end()}));
  return pieces;
}

Result<Term> BindSplit(Call& call) {
  HB_ASSIGN(const auto regex, JavaRegex::Compile(call.Constant(1)));
  const auto split = [regex](Frame& frame, Value text) {
    return frame.Keep(SplitAt(*regex, text.text(), SIZE_MAX, frame));
  };
  return Strict({.kind = Type::Kind::kArray, .members = {{}}}, split, call[0]);
}

Result<Term> BindStrToMap(Call& call) {
  HB_ASSIGN(const auto between, JavaRegex::Compile(call.Constant(1, ",")));
  HB_ASSIGN(const auto within, JavaRegex::Compile(call.Constant(2, ":")));
  const Type type{.kind = Type::Kind::kMap, .members = {{}, {}}};
  return MakeTerm(type, call.arguments, [=, text = call[0]](Frame& frame) {
    const Value value = text->evaluate(frame);
    std::vector<Value> pairs;
    if (!value.is_null()) pairs = SplitAt(*between, value.text(), SIZE_MAX, frame);
    const bool was_divided = pairs.size() > 1;
    while (was_divided && !pairs.empty() && pairs.back().text().empty()) pairs.pop_back();
    std::vector<Value> entries;
    for (const Value pair : pairs) {
      entries.append_range(SplitAt(*within, pair.text(), 2, frame));
      if (entries.size() % 2 != 0) entries.emplace_back();
    }
    return KeepMap(frame, std::move(entries), type.members[0]);
  });
}

constexpr auto kRegexFunctions = std::to_array<Function>({
    {"rlike", "uc", BindRlike},
    {"regexp_extract", "uc?i", BindExtract},
    {"regexp_replace", "ucc", BindRegexpReplace},
    {"split", "uc", BindSplit},
    {"str_to_map", "u?cc", BindStrToMap},
});

}  // namespace

std::span<const Function> RegexFunctions() { return kRegexFunctions; }

}  // namespace hbulk
