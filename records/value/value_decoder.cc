#include "records/value/value_decoder.h"

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {

Result<Value> ValueDecoder::Decode(const ColumnEncoder& parser, StoredForm form,
                                   std::string_view stored, size_t level) {
  const Type& type = parser.type();
  if (stored.data() == nullptr || type.kind == Type::Kind::kString) return Value::Text(stored);
  if (type.is_collection()) return DecodeCollection(parser, stored, level);
  text_.Resize(0);
  Value value;
  const Conversion fit = form == StoredForm::kText ? parser.Parse(stored, value, text_)
                                                   : ReadHBaseBytes(type, stored, value, text_);
  if (fit > Conversion::kNull && !options_.lenient) {
    return InputError(
        "{} does not fit the type {} in {}; correct the type or the column's #b, or give --lenient",
        Quote(stored), type.ToString(), form == StoredForm::kText ? "text" : "binary");
  }
  if (fit == Conversion::kNull || fit == Conversion::kUnfit) return Value();
  return value.is_null() ? arena_.CopyText(text_.view()) : value;
}

Result<Value> ValueDecoder::DecodeCollection(const ColumnEncoder& parser, std::string_view stored,
                                             size_t level) {
  const Type& type = parser.type();
  const bool is_map = type.kind == Type::Kind::kMap;
  MemberCursor member(type, stored_, Value::Text(stored), level);
  size_t count = 0;
  for (MemberCursor counter = member; counter.Next();) count += is_map ? 2 : 1;
  const std::span<Value> members = arena_.NewMembers(count);
  for (Value* next = members.data(); member.Next();) {
    if (type.kind == Type::Kind::kStruct && member.value().is_missing() && !options_.lenient) {
      return InputError(
          "{} has fewer members than {}; if it was stored as JSON, read it as a string",
          Quote(stored), type.ToString());
    }
    if (is_map) {
      HB_ASSIGN(*next++, Decode(parser.member(0), StoredForm::kText, member.key().text(), 0));
    }
    const std::string_view item = member.value().text();
    HB_ASSIGN(*next++, Decode(parser.member(member.type_index()), StoredForm::kText,
                              item == stored_.null ? std::string_view() : item, member.level()));
  }
  if (!member.has_rest() || options_.lenient) return Value::Members(members);
  return InputError("{} has more members than {}", Quote(stored), type.ToString());
}

}  // namespace hbulk
