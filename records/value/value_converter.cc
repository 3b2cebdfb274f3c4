#include "records/value/value_converter.h"

#include <map>

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

Status IncompleteEntry(Value shown) {
  return InputError(
      "a map's entry in {} lacks a key or a value; check --collection-delimiter and "
      "--map-key-delimiter, or give --lenient",
      Quote(shown.ToString()));
}

}  // namespace

Result<bool> ValueConverter::Append(const ColumnEncoder& encoder, Value value, Buffer& out) {
  if (value.is_null()) return false;
  if (!encoder.type().is_collection()) return AppendScalar(encoder, value, out);
  HB_ASSIGN(const bool present, Unwrap(encoder.type(), value));
  first_level_ = 0;
  if (present) HB_TRY(AppendCollection(encoder, value, 0, out));
  return present;
}

Result<bool> ValueConverter::AppendScalar(const ColumnEncoder& encoder, Value value, Buffer& out) {
  const Type& type = encoder.type();
  const size_t size = out.size();
  const Conversion fit = encoder.Append(value, out);
  if (fit == Conversion::kExact) [[likely]] {
    return true;
  }
  if (fit != Conversion::kLossy) out.Resize(size);
  if (fit == Conversion::kNull) return false;
  if (!MayAlter())
    return InputError(
        "{} does not fit the type {}{}; correct it or the type, or give --lenient to {}",
        Quote(value.ToString()), type.ToString(),
        type.kind == Type::Kind::kBoolean     ? " (true or false)"
        : type.kind == Type::Kind::kDate      ? " (2024-05-17)"
        : type.kind == Type::Kind::kTimestamp ? " (2024-05-17 09:30:00, with no zone)"
                                              : "",
        fit == Conversion::kUnfit          ? "make it null"
        : type.kind == Type::Kind::kBinary ? "take what is not base64 as it is"
                                           : "round or cut it");
  return fit == Conversion::kLossy;
}

Result<bool> ValueConverter::Unwrap(const Type& type, Value& collection) {
  if (!syntax_.nesting.brackets || !collection.is_text()) return true;
  const std::string_view text = collection.text();
  if (text.starts_with('[') && text.ends_with(']')) {
    collection = Value::Text(text.substr(1, text.size() - 2));
    return true;
  }
  if (!text.empty()) {
    if (!MayAlter())
      return InputError(
          "{} does not fit the type {}; write it as [key#value,...], or give "
          "--lenient to make it null",
          Quote(text), type.ToString());
  }
  return false;
}

Result<bool> ValueConverter::AppendMember(const ColumnEncoder& encoder, Value member, size_t level,
                                          Buffer& out) {
  if (IsNull(member)) return false;
  if (encoder.type().is_collection()) {
    HB_TRY(AppendCollection(encoder, member, level, out));
    return true;
  }
  const std::optional<char> escape = nesting().escape;
  if (escape && member.kind() == Value::Kind::kItem && member.text().contains(*escape)) {
    unescaped_.Clear();
    nesting().AppendUnescaped(member.text(), unescaped_);
    member = Value::Text(unescaped_.view());
  }
  return AppendScalar(encoder, member, out);
}

// `level` is the first that the member itself may use.
Status ValueConverter::AppendInCollection(const ColumnEncoder& encoder, Value member, size_t level,
                                          Buffer& out) {
  const Type& type = encoder.type();
  const size_t start = out.size();
  HB_ASSIGN(const bool present, AppendMember(encoder, member, level, out));
  if (!present && !habits_.null_members_are_empty) out.Append(Nesting::kHiveNull);
  const std::string_view value = out.view().substr(start);
  if (present && value == Nesting::kHiveNull && !type.is_collection()) {
    return MayAlter() ? Status()
                      : InputError(
                            "a member is the text \\N, which would be stored as null; give "
                            "--lenient to accept that");
  }
  const size_t clash = value.find_first_of(
      std::string_view(stored_.separators).substr(first_level_, level - first_level_));
  if (type.is_collection() || clash == std::string_view::npos) return {};
  return MayAlter() ? Status()
                    : InputError(
                          "{} holds {}, which divides the stored members; choose others with "
                          "--stored-delimiters",
                          Quote(value), Quote(value.substr(clash, 1)));
}

Status ValueConverter::AppendCollection(const ColumnEncoder& encoder, Value collection,
                                        size_t level, Buffer& out) {
  const Type& type = encoder.type();
  const char* const separators = &stored_.separators[level];
  size_t count = 0;
  const auto append_entry = [&](Value key, Value value) -> Status {
    if (count++ > 0) out.Push(separators[0]);
    HB_TRY(AppendInCollection(encoder.member(0), key, level + 2, out));
    out.Push(separators[1]);
    const size_t start = out.size();
    HB_TRY(AppendInCollection(encoder.member(1), value, level + 2, out));
    // Hive writes only the key of an entry whose value is null.
    const Type& value_type = encoder.member(1).type();
    const bool may_be_empty = value_type.kind <= Type::Kind::kBinary || value_type.is_collection();
    if (habits_.null_members_are_empty && out.size() == start && (!may_be_empty || IsNull(value)))
      out.Resize(start - 1);
    return Status();
  };
  if (type.kind == Type::Kind::kMap && habits_.unique_map_keys)
    return ForEachHiveEntry(encoder, collection, level, append_entry);
  MemberCursor member(type, nesting(), collection, level);
  while (member.Next()) {
    if (type.kind == Type::Kind::kMap) {
      if (member.value().is_missing() && !MayAlter()) return IncompleteEntry(collection);
      HB_TRY(append_entry(member.key(), member.value()));
    } else {
      if (!member.is_first()) out.Push(separators[0]);
      HB_TRY(AppendInCollection(encoder.member(member.type_index()), member.value(), member.level(),
                                out));
    }
  }
  return CheckNoMoreMembers(type, collection, member);
}

Status ValueConverter::CheckNoMoreMembers(const Type& type, Value collection,
                                          const MemberCursor& at_end) {
  if (!at_end.has_rest()) return {};
  return MayAlter() ? Status()
                    : InputError("{} has more members than {}; give --lenient to drop them",
                                 Quote(collection.text()), type.ToString());
}

Status ValueConverter::ForEachHiveEntry(const ColumnEncoder& encoder, Value map, size_t level,
                                        const MemberSink& take) {
  std::map<std::string, Value, std::less<>> values;
  Buffer stored_key;
  for (MemberCursor entry(encoder.type(), nesting(), map, level); entry.Next();) {
    const Value key = entry.key();
    const Value value = entry.value();
    stored_key.Resize(0);
    HB_ASSIGN(const bool has_key, AppendMember(encoder.member(0), key, level + 2, stored_key));
    if ((!has_key || value.is_missing()) && !MayAlter()) return IncompleteEntry(map);
    if (!has_key) continue;
    const auto [first, is_new] = values.emplace(stored_key.view(), value);
    if (is_new) {
      HB_TRY(take(key, value));
    } else if (first->second != value) {
      if (!MayAlter())
        return InputError("a map gives {} both {} and {}; give --lenient to keep the former",
                          Quote(key.ToString()), Quote(first->second.ToString()),
                          Quote(value.ToString()));
    }
  }
  return {};
}

Status ValueConverter::ForEachEntry(const Type& type, const ColumnEncoder& keys,
                                    const ColumnEncoder& values, Value map, const EntrySink& take) {
  if (map.is_null()) return {};
  HB_ASSIGN(const bool present, Unwrap(type, map));
  if (!present) return {};
  first_level_ = 2;
  for (MemberCursor entry(type, nesting(), map, 0); entry.Next();) {
    entry_.Resize(0);
    HB_ASSIGN(const bool has_key, AppendMember(keys, entry.key(), 2, entry_));
    if (!has_key || entry.value().is_missing()) {
      if (!MayAlter()) return IncompleteEntry(has_key ? entry.key() : map);
      continue;
    }
    const size_t key_size = entry_.size();
    HB_ASSIGN(const bool has_value, AppendMember(values, entry.value(), 2, entry_));
    take(entry_.view().substr(0, key_size),
         has_value ? entry_.view().substr(key_size) : std::string_view());
  }
  return {};
}

}  // namespace hbulk
