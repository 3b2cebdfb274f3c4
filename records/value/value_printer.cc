#include "records/value/value_printer.h"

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

ValuePrinter::ValuePrinter(const MappingOptions& options, Style style)
    : options_(options),
      habits_(HabitsOf(options)),
      style_(std::move(style)),
      stored_(Nesting::With(options.stored_delimiters)) {
  const Dialect& dialect = style_.dialect;
  for (const uint8_t c : {'\r', '\n', dialect.delimiter[0], dialect.quote.value_or('\n'),
                          dialect.escape.value_or('\n')}) {
    special_[c] = true;
  }
}

Status ValuePrinter::AppendField(const Type& type, bool binary, std::string_view stored,
                                 Buffer& out) {
  if (!style_.json && type.kind == Type::Kind::kString && stored.data() != nullptr &&
      stored != style_.null &&
      std::ranges::none_of(stored, [&](uint8_t c) { return special_[c]; }) &&
      !stored.starts_with(kByteOrderMark)) [[likely]] {
    out.Append(stored);
    return CheckText(stored);
  }
  json_ =
      style_.json || (style_.json_collections && type.is_collection() && stored.data() != nullptr);
  return AppendValue(type, binary, stored, 0, out);
}

Status ValuePrinter::AppendMap(const Type& type, const Mapping::DynamicColumn& dynamic,
                               std::span<const Entry> entries, Buffer& out) {
  json_ = style_.json || style_.json_collections;
  const size_t start = out.size();
  if (json_) out.Push('{');
  for (const Entry& entry : entries) {
    if (&entry != entries.data()) out.Push(json_ ? ',' : style_.nesting.separators[0]);
    HB_TRY(AppendKey(type.members[0], dynamic.binary_names, entry.key, 0, out));
    HB_TRY(AppendValue(type.members[1], dynamic.column.binary, entry.value, 2, out));
  }
  json_ ? out.Push('}') : QuoteIfNeeded(start, out);
  return {};
}

Status ValuePrinter::AppendValue(const Type& type, bool binary, std::string_view stored,
                                 size_t level, Buffer& out) {
  if (stored.data() != nullptr && !type.is_collection()) {
    HB_ASSIGN(stored, TextOf(type, binary, stored));
  }
  if (stored.data() == nullptr) {
    out.Append(json_ ? "null" : level > 0 ? style_.nesting.null : style_.null.value_or(""));
    return {};
  }
  const size_t start = out.size();
  if (type.is_collection()) {
    HB_TRY(AppendCollection(type, stored, level, out));
  } else if (!json_) {
    HB_TRY(AppendDelimited(stored, level, out));
  } else if (IsBareInJson(type, stored)) {
    out.Append(stored);
  } else {
    return AppendJsonString(stored, out);
  }
  if (json_ || level > 0) return {};
  QuoteIfNeeded(start, out);
  if (out.view().substr(start) != style_.null || style_.json_collections) return {};
  return InputError("the value {} would read as null; choose another --null", Quote(*style_.null));
}

Status ValuePrinter::AppendCollection(const Type& type, std::string_view stored, size_t level,
                                      Buffer& out) {
  const bool is_struct = type.kind == Type::Kind::kStruct;
  const bool is_map = type.kind == Type::Kind::kMap;
  const std::string_view brackets = type.kind == Type::Kind::kArray ? "[]" : "{}";
  if (json_) out.Push(brackets[0]);
  MemberCursor member(type, stored_, stored, level);
  while (member.Next()) {
    const std::string_view item = member.text();
    if (is_struct && item.data() == nullptr && !options_.lenient) {
      return InputError(
          "{} has fewer members than {}; if it was stored as JSON, read it as a string",
          Quote(stored), type.ToString());
    }
    if (!member.is_first()) out.Push(json_ ? ',' : style_.nesting.separators[level]);
    if (is_map) {
      HB_TRY(AppendKey(type.members[0], false, member.key(), level, out));
    } else if (is_struct && json_) {
      HB_TRY(AppendKey({}, false, member.type().name, level, out));
    }
    HB_TRY(AppendValue(member.type(), false, item == stored_.null ? std::string_view() : item,
                       member.level(), out));
  }
  if (json_) out.Push(brackets[1]);
  if (member.rest().data() == nullptr || options_.lenient) return {};
  return InputError("{} has more members than {}", Quote(stored), type.ToString());
}

// Appends a key and the separator after it. `level` is the map's.
Status ValuePrinter::AppendKey(const Type& type, bool binary, std::string_view stored, size_t level,
                               Buffer& out) {
  if (style_.json) {
    HB_ASSIGN(const std::string_view text, TextOf(type, binary, stored));
    HB_TRY(AppendJsonString(text, out));
  } else {
    HB_TRY(AppendValue(type, binary, stored, level + 2, out));
  }
  out.Push(json_ ? ':' : style_.nesting.separators[level + 1]);
  return {};
}

// Returns the text of a stored scalar, valid until the next call.
Result<std::string_view> ValuePrinter::TextOf(const Type& type, bool binary,
                                              std::string_view stored) {
  if (type.kind == Type::Kind::kString) return stored;
  text_.Resize(0);
  Conversion fit = Conversion::kExact;
  if (!binary) {
    fit = AppendStored(type, {.habits = &habits_}, stored, text_);
  } else if (!AppendBinaryAsText(type, stored, text_)) {
    fit = Conversion::kUnfit;
  }
  if (fit > Conversion::kNull && !options_.lenient) {
    return InputError(
        "{} does not fit the type {} in {}; correct the type or the column's #b, or give --lenient",
        Quote(stored), type.ToString(), binary ? "binary" : "text");
  }
  return fit == Conversion::kExact || fit == Conversion::kLossy ? text_.view() : std::string_view();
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
