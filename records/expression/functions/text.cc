// The functions that join, cut, pad and search strings. Positions count characters from 1.
#include <unicase.h>

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "base/text.h"
#include "records/expression/functions/function.h"
#include "records/expression/utf8.h"

namespace hbulk {
namespace {

constexpr size_t kNotFound = std::string_view::npos;

// Hive has a varchar or a binary result where it has such arguments, but the bytes are the same.
Result<Term> BindConcat(Call& call) {
  return MakeTerm(StringType(), call.arguments, [parts = call.arguments](Frame& frame) {
    Operands values;
    size_t size = 0;
    for (const Term& part : parts) {
      const Value value = part->evaluate(frame);
      if (value.is_null()) return value;
      values.push_back(value);
      size += value.text().size();
    }
    return frame.KeepJoined({values.data(), values.size()}, size);
  });
}

Result<Term> BindConcatWs(Call& call) {
  const Type strings{.kind = Type::Kind::kArray, .members = {StringType()}};
  for (Term& part : std::span(call.arguments).subspan(1)) {
    const bool is_array = part->type.kind == Type::Kind::kArray;
    HB_ASSIGN(part, CastTo(part, is_array ? strings : StringType()));
  }
  return MakeTerm(StringType(), call.arguments, [parts = call.arguments](Frame& frame) {
    Operands values;
    for (const Term& part : parts) {
      const Value value = part->evaluate(frame);
      if (value.is_null() && values.empty()) return value;
      if (value.is_text() && !value.is_null()) values.push_back(value);
      if (value.is_text()) continue;
      // Hive leaves out a null argument, but prints a null in an array, and nothing for an empty
      // one.
      if (value.members().empty()) values.push_back(Value::Text(""));
      for (const Value member : value.members())
        values.push_back(member.is_null() ? Value::Text("null") : member);
    }
    Buffer& text = frame.Draft();
    for (size_t i = 1; i < values.size() && frame.Fits(text.size()); ++i) {
      if (i > 1) text.Append(values[0].text());
      text.Append(values[i].text());
    }
    return frame.Keep(text.view());
  });
}

Result<Term> BindLength(Call& call) {
  const bool in_bytes = call.name == "octet_length";
  const auto length = [in_bytes](Frame&, Value value) {
    return Value::Integer(in_bytes ? std::ssize(value.text()) : CountCharacters(value.text()));
  };
  return Strict(IntType(), length, call[0]);
}

// Takes up to `units` of Java's chars off `text`, and counts them off.
std::string_view TakeUtf16(Frame& frame, std::string_view text, int64_t& units) {
  size_t at = 0;
  for (; at < text.size() && (units > 0 || !StartsCharacter(text[at])); ++at)
    units -= StartsSurrogatePair(text[at]) ? 2 : StartsCharacter(text[at]) ? 1 : 0;
  if (units < 0) frame.Fail(InputError("Hive would cut a character of {} in half", Quote(text)));
  return text.substr(0, at);
}

Value Substring(Frame& frame, Value value, Value position, Value length) {
  if (!FitsInteger(position.integer(), 4) || !FitsInteger(length.integer(), 4)) return {};
  std::string_view text = value.text();
  const bool is_ascii = IsAscii(text);
  if (!is_ascii && !CheckIsUtf8(frame, text)) return {};
  int64_t start = position.integer() >= 0
                      ? std::max<int64_t>(position.integer() - 1, 0)
                      : (is_ascii ? std::ssize(text) : CountUtf16(text)) + position.integer();
  int64_t units = length.integer();
  if (start < 0 || start >= std::ssize(text) || units <= 0) return Value::Text(text.substr(0, 0));
  if (is_ascii) return Value::Text(text.substr(start, units));
  text.remove_prefix(TakeUtf16(frame, text, start).size());
  return Value::Text(TakeUtf16(frame, text, units));
}

Result<Term> BindSubstring(Call& call) {
  const Term all = ConstantTerm(IntType(), Value::Integer(INT32_MAX));
  return Strict(StringType(), Substring, call[0], call[1], call.size() == 3 ? call[2] : all);
}

Result<Term> BindPad(Call& call) {
  const auto pad = [on_left = call.name == "lpad"](Frame& frame, Value value, Value length,
                                                   Value filler) {
    int64_t left = length.integer();
    if (filler.text().empty()) return Value();
    if (left < 0) return frame.Fail(InputError("a string cannot be padded to the length {}", left));
    if (!frame.Fits(left)) return Value();
    const std::string_view kept = TakeUtf16(frame, value.text(), left);
    Buffer& text = frame.Draft();
    if (!on_left) text.Append(kept);
    while (left > 0) text.Append(TakeUtf16(frame, filler.text(), left));
    if (on_left) text.Append(kept);
    return frame.Keep(text.view());
  };
  return Strict(StringType(), pad, call[0], call[1], call[2]);
}

Result<Term> BindTrim(Call& call) {
  const auto trim = [left = call.name != "rtrim", right = call.name != "ltrim"](Frame&,
                                                                                Value value) {
    std::string_view text = value.text();
    if (left) text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return Value::Text(right ? WithoutEndSpaces(text) : text);
  };
  return Strict(StringType(), trim, call[0]);
}

Result<Term> BindLetterCase(Call& call) {
  const auto convert = [up = call.name[0] == 'u'](Frame& frame, Value value) {
    const std::string_view text = value.text();
    if (IsAscii(text)) {
      const char first = up ? 'a' : 'A';
      Buffer& ascii = frame.Draft();
      std::ranges::transform(text, ascii.Extend(text.size()), [first](char c) {
        return static_cast<char>(c >= first && c < first + 26 ? c ^ 0x20 : c);
      });
      return frame.Keep(ascii.view());
    }
    size_t size = 0;
    const std::unique_ptr<uint8_t, decltype(&std::free)> converted(
        (up ? u8_toupper : u8_tolower)(reinterpret_cast<const uint8_t*>(text.data()), text.size(),
                                       nullptr, nullptr, nullptr, &size),
        &std::free);
    if (converted == nullptr) return frame.Fail(OutOfMemoryError());
    return frame.Keep({reinterpret_cast<const char*>(converted.get()), size});
  };
  return Strict(StringType(), convert, call[0]);
}

Value Reverse(Frame& frame, Value value) {
  Buffer& reversed = frame.Draft();
  char* const start = reversed.Extend(value.text().size());
  for (std::string_view rest = value.text(); !rest.empty();) {
    const std::string_view character = TakeCharacter(rest);
    std::ranges::copy(character, start + rest.size());
  }
  return frame.Keep(reversed.view());
}

Value Repeat(Frame& frame, Value value, Value count) {
  const int64_t times =
      value.text().empty() ? 0 : std::clamp<int64_t>(count.integer(), 0, INT32_MAX);
  if (!frame.Fits(times * value.text().size())) return {};
  Buffer& text = frame.Draft();
  for (int64_t i = 0; i < times; ++i) text.Append(value.text());
  return frame.Keep(text.view());
}

Value Replace(Frame& frame, Value value, Value old_text, Value new_text) {
  if (old_text.text().empty())
    return frame.Fail(InputError("replace cannot look for an empty string"));
  std::string_view rest = value.text();
  Buffer& text = frame.Draft();
  for (size_t at = 0; (at = rest.find(old_text.text())) != kNotFound && frame.Fits(text.size());) {
    text.Append(rest.substr(0, at));
    text.Append(new_text.text());
    rest.remove_prefix(at + old_text.text().size());
  }
  text.Append(rest);
  return frame.Keep(text.view());
}

// A character of `from` that has no partner in `to` is removed.
Value Translate(Frame& frame, Value value, Value from, Value to) {
  Buffer& text = frame.Draft();
  for (std::string_view rest = value.text(); !rest.empty();) {
    const std::string_view character = TakeCharacter(rest);
    const size_t at = from.text().find(character);
    if (at == kNotFound) {
      text.Append(character);
      continue;
    }
    std::string_view partners = to.text();
    partners.remove_prefix(OffsetOfCharacter(partners, CountCharacters(from.text().substr(0, at))));
    if (!partners.empty()) text.Append(TakeCharacter(partners));
  }
  return frame.Keep(text.view());
}

// Unlike locate, this counts Java's chars, and finds nothing in an empty string.
Value Instr(Frame& /*frame*/, Value value, Value wanted) {
  const size_t at = value.text().empty() ? kNotFound : value.text().find(wanted.text());
  return Value::Integer(at == kNotFound ? 0 : CountUtf16(value.text().substr(0, at)) + 1);
}

Value Locate(Frame& /*frame*/, Value wanted, Value value) {
  const size_t at = value.text().find(wanted.text());
  return Value::Integer(at == kNotFound ? 0 : CountCharacters(value.text().substr(0, at)) + 1);
}

// Hive drops only the first character of the delimiter when it counts from the right.
Value SubstringIndex(Frame& frame, Value value, Value delimiter, Value count) {
  const std::string_view text = value.text();
  const std::string_view mark = delimiter.text();
  if (count.integer() == 0) return Value::Text(text.substr(0, 0));
  const bool from_left = count.integer() > 0;
  size_t at = from_left ? text.find(mark) : text.rfind(mark);
  for (int64_t left = count.integer(); left != 1 && left != -1 && at != kNotFound;
       left += from_left ? -1 : 1)
    at = from_left ? text.find(mark, at + 1) : at == 0 ? kNotFound : text.rfind(mark, at - 1);
  if (at == kNotFound) return value;
  if (from_left) return Value::Text(text.substr(0, at));
  std::string_view rest = text.substr(at);
  int64_t one = 1;
  rest.remove_prefix(TakeUtf16(frame, rest, one).size());
  return Value::Text(rest);
}

// An empty string stays empty, even if the other arguments are null.
Result<Term> BindSubstringIndex(Call& call) {
  return MakeTerm(StringType(), call.arguments, [operands = call.arguments](Frame& frame) {
    const Value text = operands[0]->evaluate(frame);
    if (text.text().empty()) return text;
    const Value delimiter = operands[1]->evaluate(frame);
    if (delimiter.text().empty()) return delimiter;
    const Value count = operands[2]->evaluate(frame);
    return count.is_null() ? count : SubstringIndex(frame, text, delimiter, count);
  });
}

// Goes back to the last % at a mismatch, which is enough for these two wildcards.
Value Like(Frame& /*frame*/, Value value, Value wildcards) {
  std::string_view text = value.text();
  std::string_view pattern = wildcards.text();
  std::optional<std::pair<std::string_view, std::string_view>> retry;
  while (!text.empty() || !pattern.empty()) {
    const bool is_escaped = pattern.starts_with("\\%") || pattern.starts_with("\\_");
    if (pattern == "%") break;
    if (pattern.starts_with('%')) {
      pattern.remove_prefix(1);
      retry = {text, pattern};
    } else if (!text.empty() && pattern.starts_with('_')) {
      TakeCharacter(text);
      pattern.remove_prefix(1);
    } else if (!pattern.empty() && text.starts_with(pattern[is_escaped ? 1 : 0])) {
      text.remove_prefix(1);
      pattern.remove_prefix(is_escaped ? 2 : 1);
    } else if (retry && !retry->first.empty()) {
      TakeCharacter(retry->first);
      std::tie(text, pattern) = *retry;
    } else {
      return Value::Boolean(false);
    }
  }
  return Value::Boolean(true);
}

constexpr auto kTextFunctions = std::to_array<Function>({
    {"concat,||", "s*", BindConcat},
    {"concat_ws", "sx*", BindConcatWs},
    {"length,char_length,character_length", "p", BindLength},
    {"octet_length", "b", BindLength},
    {"substr,substring", "si?i", BindSubstring},
    {"lpad,rpad", "uiu", BindPad},
    {"trim,ltrim,rtrim", "s", BindTrim},
    {"upper,ucase,lower,lcase", "u", BindLetterCase},
    {"reverse", "s", BindStrict<StringType, Reverse>},
    {"repeat", "si", BindStrict<StringType, Repeat>},
    {"replace", "uuu", BindStrict<StringType, Replace>},
    {"translate", "uuu", BindStrict<StringType, Translate>},
    {"instr", "uu", BindStrict<IntType, Instr>},
    {"locate", "uu", BindStrict<IntType, Locate>},
    {"substring_index", "uui", BindSubstringIndex},
    {"like", "ss", BindStrict<BooleanType, Like>},
});

}  // namespace

std::span<const Function> TextFunctions() { return kTextFunctions; }

}  // namespace hbulk
