#include "records/mapping/written_key.h"

#include <algorithm>
#include <ranges>

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

bool IsStoredAsWritten(const RowKey& key, const RowKey::Part& part) {
  return part.is_text() && part.pad == 0 && !part.reverse && part.md5 == 0 &&
         std::ranges::count(key.parts(), part.field, &RowKey::Part::field) == 1;
}

// A written key, divided into values.
struct WrittenKey {
  WrittenKey(const Mapping& mapping, std::string_view text) {
    const RowKey& key = mapping.key;
    size_t free_value = 0;
    for (size_t i = 0; i < key.parts().size(); ++i) {
      if (key.IsHashOnly(key.parts()[i])) continue;
      if (i <= key.free_part()) free_value = parts.size();
      parts.push_back(i);
    }
    const std::string& stored_separator = mapping.options.key_separator;
    const std::string separator = stored_separator.empty() ? "," : stored_separator;
    for (const auto value : std::views::split(text, separator))
      values.emplace_back(std::from_range, value);
    // The separators that are left over belong to the one part that may hold them.
    for (; values.size() > parts.size(); values.erase(values.begin() + free_value + 1))
      values[free_value] += separator + values[free_value + 1];
  }

  std::vector<size_t> parts;  // The index of the key's part for each value.
  std::vector<std::string> values;
};

// The first `count` parts of the stored key, without its salt.
Result<std::string> JoinParts(const Mapping& mapping, const WrittenKey& written, size_t count) {
  std::vector<Buffer> padded(mapping.fields.size());
  std::vector<std::string_view> fields(mapping.fields.size());
  for (const auto& [part, value] : std::views::zip(written.parts, written.values)) {
    if (part >= count) break;
    const size_t field = mapping.key.parts()[part].field;
    padded[field].Assign(value);
    fields[field] = value.empty() ? NoText() : padded[field].view();
  }
  MappingOptions options = mapping.options;
  options.salt = 0;
  ValueConverter converter(options, mapping.syntax);
  const auto parts = std::ranges::to<std::vector>(mapping.key.parts() | std::views::take(count));
  std::vector<ColumnEncoder> encoders;
  for (const RowKey::Part& part : parts) {
    if (fields[part.field].data() == nullptr) {
      return UsageError("the key starts with a hash of {}, so give that field's value too",
                        Quote(part.name));
    }
    encoders.push_back(converter.EncoderFor(mapping.fields[part.field], part.form));
  }
  Buffer key;
  const Status status =
      RowKey(parts, options, mapping.fields).Append(encoders, {.fields = fields}, converter, key);
  if (!status.ok()) return UsageError("{}", status.message());
  return std::string(key.view());
}

// Whether the stored key is the written one, but for any salt.
bool IsPlain(const Mapping& mapping) {
  const RowKey& key = mapping.key;
  return (key.parts().size() == 1 || !mapping.options.key_separator.empty()) &&
         std::ranges::all_of(key.parts(), std::bind_front(IsStoredAsWritten, std::cref(key)));
}

Result<std::string> UnsaltedPrefix(const Mapping& mapping, std::string_view text) {
  if (IsPlain(mapping)) return std::string(text);
  const std::vector<RowKey::Part>& parts = mapping.key.parts();
  const WrittenKey written(mapping, text);
  const size_t last = written.parts[written.values.size() - 1];
  const std::string& rest = written.values.back();
  const bool is_whole = !rest.empty() && !IsStoredAsWritten(mapping.key, parts[last]);
  const size_t whole_parts = is_whole ? last + 1 : last;
  if (whole_parts == 0) return rest;
  HB_ASSIGN(std::string prefix, JoinParts(mapping, written, whole_parts));
  if (whole_parts < parts.size()) prefix += mapping.options.key_separator;
  return is_whole ? prefix : prefix + rest;
}

}  // namespace

Result<std::string> StoredRow(const Mapping& mapping, std::string_view written) {
  std::string row(written);
  if (!IsPlain(mapping)) {
    const WrittenKey key(mapping, written);
    if (key.values.size() < key.parts.size()) {
      return UsageError("the key has {}, and {} gives {}", CountOf(key.parts.size(), "field"),
                        Quote(written), key.values.size());
    }
    HB_ASSIGN(row, JoinParts(mapping, key, mapping.key.parts().size()));
  }
  const uint32_t salt = mapping.options.salt;
  return salt == 0 ? row : RowKey::Salt(row, salt) + row;
}

Result<std::vector<std::string>> StoredPrefixes(const Mapping& mapping, std::string_view written) {
  if (written.empty()) return std::vector<std::string>(1);
  HB_ASSIGN(const std::string prefix, UnsaltedPrefix(mapping, written));
  if (mapping.options.salt == 0) return std::vector{prefix};
  std::vector<std::string> prefixes;
  for (uint32_t bucket = 0; bucket < mapping.options.salt; ++bucket)
    prefixes.push_back(static_cast<char>(bucket) + prefix);
  return prefixes;
}

}  // namespace hbulk
