#include "records/value/value_converter.h"

#include <map>

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

Status IncompleteEntry(std::string_view text) {
  return InputError(
      "a map's entry in {} lacks a key or a value; check --collection-delimiter and "
      "--map-key-delimiter, or give --lenient",
      Quote(text));
}

}  // namespace

Status ValueConverter::AllowIfLenient(const Status& fault) {
  altered_ = true;
  return options_.lenient ? Status() : fault;
}

Result<bool> ValueConverter::Append(const Type& type, bool binary, std::string_view text,
                                    Buffer& out) {
  if (text.data() == nullptr) return false;
  if (!type.is_collection()) return AppendScalar(type, binary, text, out);
  HB_ASSIGN(const bool present, Unwrap(type, text));
  first_level_ = 0;
  if (present) HB_TRY(AppendCollection(type, text, 0, out));
  return present;
}

Result<bool> ValueConverter::AppendScalar(const Type& type, bool binary, std::string_view text,
                                          Buffer& out) {
  const size_t size = out.size();
  const Conversion fit = AppendStored(
      type, {.binary = binary, .raw_input = syntax_.raw_binary, .habits = &habits_}, text, out);
  if (fit == Conversion::kExact) [[likely]] {
    return true;
  }
  if (fit != Conversion::kLossy) out.Resize(size);
  if (fit == Conversion::kNull) return false;
  HB_TRY(AllowIfLenient(
      InputError("{} does not fit the type {}{}; correct it or the type, or give --lenient to {}",
                 Quote(text), type.ToString(),
                 type.kind == Type::Kind::kBoolean     ? " (true or false)"
                 : type.kind == Type::Kind::kDate      ? " (2024-05-17)"
                 : type.kind == Type::Kind::kTimestamp ? " (2024-05-17 09:30:00, with no zone)"
                                                       : "",
                 fit == Conversion::kUnfit          ? "make it null"
                 : type.kind == Type::Kind::kBinary ? "take what is not base64 as it is"
                                                    : "round or cut it")));
  return fit == Conversion::kLossy;
}

// Removes Pig's brackets from a collection. Returns false if the text counts as null.
Result<bool> ValueConverter::Unwrap(const Type& type, std::string_view& text) {
  if (!syntax_.nesting.brackets) return true;
  if (text.starts_with('[') && text.ends_with(']')) {
    text = text.substr(1, text.size() - 2);
    return true;
  }
  if (!text.empty()) {
    HB_TRY(AllowIfLenient(
        InputError("{} does not fit the type {}; write it as [key#value,...], or give "
                   "--lenient to make it null",
                   Quote(text), type.ToString())));
  }
  return false;
}

Result<bool> ValueConverter::AppendMember(const Type& type, bool binary, std::string_view item,
                                          size_t level, Buffer& out) {
  const Nesting& nesting = syntax_.nesting;
  if (item.data() == nullptr || item == nesting.null) return false;
  if (type.is_collection()) {
    HB_TRY(AppendCollection(type, item, level, out));
    return true;
  }
  if (nesting.escape && item.contains(*nesting.escape)) {
    unescaped_.Clear();
    nesting.AppendUnescaped(item, unescaped_);
    item = unescaped_.view();
  }
  return AppendScalar(type, binary, item, out);
}

// `level` is the first that the member itself may use.
Status ValueConverter::AppendInCollection(const Type& type, std::string_view item, size_t level,
                                          Buffer& out) {
  const size_t start = out.size();
  HB_ASSIGN(const bool present, AppendMember(type, false, item, level, out));
  if (!present) out.Append(Nesting::kHiveNull);
  const std::string_view value = out.view().substr(start);
  if (present && value == Nesting::kHiveNull && !type.is_collection()) {
    return AllowIfLenient(InputError(
        "a member is the text \\N, which would be stored as null; give --lenient to accept that"));
  }
  const size_t clash = value.find_first_of(
      std::string_view(stored_.separators).substr(first_level_, level - first_level_));
  if (type.is_collection() || clash == std::string_view::npos) return {};
  return AllowIfLenient(InputError(
      "{} holds {}, which divides the stored members; choose others with --stored-delimiters",
      Quote(value), Quote(value.substr(clash, 1))));
}

Status ValueConverter::AppendCollection(const Type& type, std::string_view text, size_t level,
                                        Buffer& out) {
  const char* const separators = &stored_.separators[level];
  size_t count = 0;
  const auto append_entry = [&](std::string_view key, std::string_view value) -> Status {
    if (count++ > 0) out.Push(separators[0]);
    HB_TRY(AppendInCollection(type.members[0], key, level + 2, out));
    out.Push(separators[1]);
    return AppendInCollection(type.members[1], value, level + 2, out);
  };
  if (type.kind == Type::Kind::kMap && habits_.unique_map_keys)
    return ForEachHiveEntry(type, text, level, append_entry);
  MemberCursor member(type, nesting(), text, level);
  while (member.Next()) {
    if (type.kind == Type::Kind::kMap) {
      if (member.text().data() == nullptr) HB_TRY(AllowIfLenient(IncompleteEntry(text)));
      HB_TRY(append_entry(member.key(), member.text()));
    } else {
      if (!member.is_first()) out.Push(separators[0]);
      HB_TRY(AppendInCollection(member.type(), member.text(), member.level(), out));
    }
  }
  return CheckNoMoreMembers(type, text, member.rest());
}

Status ValueConverter::CheckNoMoreMembers(const Type& type, std::string_view text,
                                          std::string_view rest) {
  if (rest.data() == nullptr) return {};
  return AllowIfLenient(InputError("{} has more members than {}; give --lenient to drop them",
                                   Quote(text), type.ToString()));
}

Status ValueConverter::ForEachHiveEntry(const Type& map, std::string_view text, size_t level,
                                        const ItemSink& take) {
  std::map<std::string, std::string_view, std::less<>> values;
  Buffer stored_key;
  for (MemberCursor entry(map, nesting(), text, level); entry.Next();) {
    const std::string_view key = entry.key();
    const std::string_view value = entry.text();
    stored_key.Resize(0);
    HB_ASSIGN(const bool has_key, AppendMember(map.members[0], false, key, level + 2, stored_key));
    if (!has_key || value.data() == nullptr) HB_TRY(AllowIfLenient(IncompleteEntry(text)));
    if (!has_key) continue;
    const auto [first, is_new] = values.emplace(stored_key.view(), value);
    if (is_new) {
      HB_TRY(take(key, value));
    } else if (first->second != value) {
      HB_TRY(AllowIfLenient(
          InputError("a map gives {} both {} and {}; give --lenient to keep the former", Quote(key),
                     Quote(first->second), Quote(value))));
    }
  }
  return {};
}

Status ValueConverter::ForEachEntry(const Type& map, bool binary_keys, bool binary_values,
                                    std::string_view text, const EntrySink& take) {
  if (text.data() == nullptr) return {};
  HB_ASSIGN(const bool present, Unwrap(map, text));
  if (!present || text.empty()) return {};
  first_level_ = 2;
  while (text.data() != nullptr) {
    const std::string_view entry = syntax_.nesting.TakeItem(text, 0);
    std::string_view value = entry;
    const std::string_view key = syntax_.nesting.TakeItem(value, 1);
    entry_.Resize(0);
    HB_ASSIGN(const bool has_key, AppendMember(map.members[0], binary_keys, key, 2, entry_));
    if (!has_key || value.data() == nullptr) {
      HB_TRY(AllowIfLenient(IncompleteEntry(entry)));
      continue;
    }
    const size_t key_size = entry_.size();
    HB_ASSIGN(const bool has_value, AppendMember(map.members[1], binary_values, value, 2, entry_));
    take(entry_.view().substr(0, key_size),
         has_value ? entry_.view().substr(key_size) : std::string_view());
  }
  return {};
}

}  // namespace hbulk
