#include "records/text/value_printer.h"

#include "base/errors.h"
#include "base/text.h"
#include "records/text/charset.h"
#include "records/text/json_fields.h"
#include "records/value/scalar.h"

namespace hbulk {
namespace {

Status AppendJsonString(std::string_view text, Buffer& out) {
  char* to = Put(out.Room(2 + 6 * text.size()), '"');
  uint8_t all_bits = 0;
  for (const uint8_t c : text) {
    all_bits |= c;
    if (c >= ' ' && c != '"' && c != '\\') [[likely]] {
      to = Put(to, c);
    } else if (const size_t at = std::string_view("\"\\\n\r\t").find(static_cast<char>(c));
               at < 5) {
      to = Put(Put(to, '\\'), "\"\\nrt"[at]);
    } else {
      to = PutBytes(to, StrFormat("\\u{:04x}", c));
    }
  }
  out.SetEnd(Put(to, '"'));
  if (all_bits < 0x80 || IsUtf8(text)) return {};
  return InputError("{} is not UTF-8; give its type in --schema and mark the column #b",
                    Quote(text));
}

bool IsBareInJson(const Type& type, std::string_view text) {
  return type.kind == Type::Kind::kBoolean ||
         (type.kind >= Type::Kind::kInteger && type.kind <= Type::Kind::kDecimal &&
          IsJsonNumber(text));
}

}  // namespace

ValuePrinter::ValuePrinter(Style style) : style_(std::move(style)) {
  const Dialect& dialect = style_.dialect;
  for (const uint8_t c : {'\r', '\n', dialect.delimiter[0], dialect.quote.value_or('\n'),
                          dialect.escape.value_or('\n')}) {
    special_[c] = true;
  }
}

Status ValuePrinter::AppendField(const Type& type, Value value, Buffer& out) {
  if (!style_.json && type.kind == Type::Kind::kString && !value.is_null()) {
    const std::string_view text = value.text();
    if (text != style_.null && std::ranges::none_of(text, [&](uint8_t c) { return special_[c]; }) &&
        !text.starts_with(kByteOrderMark)) [[likely]] {
      out.Append(text);
      return CheckText(text);
    }
  }
  json_ = style_.json || (style_.json_collections && type.is_collection() && !value.is_null());
  const size_t start = out.size();
  HB_TRY(AppendValue(type, value, 0, out));
  if (json_ || value.is_null()) return {};
  QuoteIfNeeded(start, out);
  if (out.view().substr(start) != style_.null || style_.json_collections) return {};
  return InputError("the value {} would read as null; choose another --null", Quote(*style_.null));
}

Status ValuePrinter::AppendFamily(const Type& type, Value map, Buffer& out) {
  json_ = style_.json || style_.json_collections;
  const size_t start = out.size();
  HB_TRY(AppendCollection(type, map, 0, out));
  if (!json_) QuoteIfNeeded(start, out);
  return {};
}

Status ValuePrinter::AppendValue(const Type& type, Value value, size_t level, Buffer& out) {
  if (value.is_null()) {
    out.Append(json_ ? "null" : level > 0 ? style_.nesting.null : style_.null.value_or(""));
    return {};
  }
  if (type.is_collection()) return AppendCollection(type, value, level, out);
  const std::string_view text = TextOf(value);
  if (!json_) return AppendDelimited(text, level, out);
  if (!IsBareInJson(type, text)) return AppendJsonString(text, out);
  out.Append(text);
  return {};
}

Status ValuePrinter::AppendCollection(const Type& type, Value collection, size_t level,
                                      Buffer& out) {
  const std::string_view brackets = type.kind == Type::Kind::kArray ? "[]" : "{}";
  if (json_) out.Push(brackets[0]);
  for (MemberCursor member(type, style_.nesting, collection, level); member.Next();) {
    if (!member.is_first()) out.Push(json_ ? ',' : style_.nesting.separators[level]);
    if (type.kind == Type::Kind::kMap) {
      HB_TRY(AppendKey(type.members[0], member.key(), level, out));
    } else if (type.kind == Type::Kind::kStruct && json_) {
      HB_TRY(AppendKey({}, Value::Text(member.type().name), level, out));
    }
    HB_TRY(AppendValue(member.type(), member.value(), member.level(), out));
  }
  if (json_) out.Push(brackets[1]);
  return {};
}

// Appends a key and the separator after it. `level` is the map's.
Status ValuePrinter::AppendKey(const Type& type, Value key, size_t level, Buffer& out) {
  HB_TRY(style_.json ? AppendJsonString(TextOf(key), out) : AppendValue(type, key, level + 2, out));
  out.Push(json_ ? ':' : style_.nesting.separators[level + 1]);
  return {};
}

// The result is valid until the next call.
std::string_view ValuePrinter::TextOf(Value scalar) {
  if (scalar.is_text()) return scalar.text();
  text_.Clear();
  PrintAsHive(scalar, text_);
  return text_.view();
}

Status ValuePrinter::AppendDelimited(std::string_view text, size_t level, Buffer& out) const {
  const Dialect& dialect = style_.dialect;
  const std::string_view separators = std::string_view(style_.nesting.separators).substr(0, level);
  HB_TRY(CheckText(text));
  if (text.starts_with(kByteOrderMark) && !dialect.quote && dialect.escape)
    out.Push(*dialect.escape);
  // The text's last bytes and the delimiter after them can spell a delimiter too.
  const auto starts_delimiter = [&](std::string_view rest) {
    const std::string_view delimiter = dialect.delimiter;
    return rest.starts_with(delimiter) ||
           (delimiter.starts_with(rest) && delimiter.starts_with(delimiter.substr(rest.size())));
  };
  for (size_t at = 0; at < text.size(); ++at) {
    char c = text[at];
    const bool newline = c == '\n' || c == '\r';
    const bool divides = separators.contains(c) ||
                         (!dialect.quote && (newline || starts_delimiter(text.substr(at))));
    // PostgreSQL's escapes are undone before a collection is divided, so they protect no member.
    if (dialect.postgres_escapes && separators.contains(c) && !style_.json_collections) {
      return InputError("{} holds {}, which would divide it; give --format jsonl", Quote(text),
                        Quote({&c, 1}));
    }
    if (dialect.escape && (divides || c == dialect.escape)) {
      out.Push(*dialect.escape);
      if (newline && dialect.hive_escapes) c = c == '\n' ? 'n' : 'r';
    } else if (divides && !style_.json_collections) {
      return InputError("{} holds {}, which would divide it; give --format {}, or --escape '\\'",
                        Quote(text), Quote({&c, 1}), level > 0 ? "jsonl" : "csv");
    }
    out.Push(c);
  }
  return {};
}

Status ValuePrinter::CheckText(std::string_view text) const {
  const auto is_ascii = [](uint8_t c) { return static_cast<uint8_t>(c - 1) < 0x7F; };
  if (style_.any_bytes || std::ranges::all_of(text, is_ascii) ||
      (!text.contains('\0') && IsUtf8(text))) [[likely]] {
    return {};
  }
  return InputError(
      "{} is not text; give its type in --schema and mark the column #b, or give --charset binary "
      "to print the bytes as they are",
      Quote(text));
}

void ValuePrinter::QuoteIfNeeded(size_t start, Buffer& out) {
  const std::optional<char> quote = style_.dialect.quote;
  const std::string_view field = out.view().substr(start);
  if (!quote || (field != style_.null && !field.starts_with(kByteOrderMark) &&
                 std::ranges::none_of(field, [&](uint8_t c) { return special_[c]; }))) {
    return;
  }
  text_.Assign(field);
  out.Resize(start);
  out.Push(*quote);
  for (const char c : text_) {
    if (c == quote) out.Push(c);
    out.Push(c);
  }
  out.Push(*quote);
}

}  // namespace hbulk
