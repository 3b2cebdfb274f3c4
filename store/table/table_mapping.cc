#include "store/table/table_mapping.h"

#include <algorithm>
#include <ranges>

#include "base/errors.h"
#include "base/json.h"
#include "base/text.h"

namespace hbulk {
namespace {

constexpr int kMappingVersion = 1;

// Returns one name for all the types whose text is alike, such as int and bigint.
std::string KindOfText(std::string_view type) {
  if (type.starts_with("varchar(")) return "string";
  if (type.starts_with("decimal(")) return "decimal" + std::string(type.substr(type.find(',') + 1));
  return std::string(type.ends_with("int") ? "int" : type);
}

// Text that has no type may be any type's text.
bool AreStoredAlike(std::string_view type, std::string_view other, bool binary) {
  if (binary && !type.starts_with("decimal(")) return type == other;
  return type.empty() || other.empty() || KindOfText(type) == KindOfText(other);
}

bool HasField(const TableMapping& mapping, std::string_view name) {
  return std::ranges::any_of(
      mapping.fields, [&](const TableMapping::Field& field) { return SameName(field.name, name); });
}

bool HaveOneKeyRecipe(const TableMapping& a, const TableMapping& b) {
  if (a.salt != b.salt || a.key.size() != b.key.size()) return false;
  if ((a.key.size() > 1 || a.key[0].md5 > 0) && a.separator != b.separator) return false;
  return std::ranges::equal(a.key, b.key, [&](const auto& part, const auto& twin) {
    const TableMapping::Field& field = a.fields[part.field];
    const TableMapping::Field& other = b.fields[twin.field];
    // Another name alone may be a header that was renamed. It is another field only if one of the
    // mappings has both names.
    const bool is_other_field = !field.name.empty() && !other.name.empty() &&
                                !SameName(field.name, other.name) &&
                                (HasField(a, other.name) || HasField(b, field.name));
    return !is_other_field && TableMapping::Spell(part, "") == TableMapping::Spell(twin, "") &&
           AreStoredAlike(field.type, other.type, part.binary);
  });
}

std::string DescribeKeyRecipe(const TableMapping& mapping) {
  std::vector<std::string> parts;
  std::vector<std::string> types;
  for (const TableMapping::KeyPart& part : mapping.key) {
    const TableMapping::Field& field = mapping.fields[part.field];
    parts.push_back(TableMapping::Spell(part, field.name.empty() ? "HBASE_ROW_KEY" : field.name));
    types.push_back(field.type.empty() ? "text" : field.type);
  }
  std::string words = "--key " + ShellWord(Join(parts, ","));
  if (mapping.separator != "_") words += " --key-separator " + ShellWord(Escape(mapping.separator));
  if (mapping.salt > 0) words += StrFormat(" --salt {}", mapping.salt);
  return StrFormat("{} ({})", words, Join(types, ", "));
}

std::string DescribeStorage(const TableMapping::Field& field) {
  if (field.type.empty()) return "text";
  return field.type + (field.storage.empty() ? " in text" : " in binary, #" + field.storage);
}

}  // namespace

Result<std::optional<TableMapping>> TableMapping::Parse(std::string_view json) try {
  if (json.empty()) return std::nullopt;
  const nlohmann::json root = ParseJson(json);
  if (root.at("format_version") != kMappingVersion)
    return UnsupportedError("a newer hbulk stored this mapping; use that one");
  Status escapes;
  const auto bytes = [&](const nlohmann::json& object, const char* key) {
    Result<std::string> text = Unescape(object.value(key, ""));
    if (!text.ok()) escapes = text.status();
    return text.ok() ? *std::move(text) : "";
  };
  TableMapping mapping{.separator = bytes(root, "key_separator"),
                       .salt = root.value("salt", 0U),
                       .like = bytes(root, "like"),
                       .stored_delimiters = bytes(root, "stored_delimiters")};
  for (const nlohmann::json& field : root.at("fields")) {
    mapping.fields.push_back({bytes(field, "name"), bytes(field, "type"), bytes(field, "column"),
                              bytes(field, "storage")});
  }
  for (const nlohmann::json& part : root.at("key")) {
    mapping.key.push_back({part.at("field"), part.value("binary", false), part.value("pad", 0U),
                           part.value("reverse", false), part.value("md5", 0U)});
    if (mapping.key.back().field >= mapping.fields.size())
      return CorruptError("the stored mapping's key has a field that it does not list");
  }
  HB_TRY(escapes.Within("the stored mapping"));
  if (mapping.key.empty()) return CorruptError("the stored mapping has no key");
  return mapping;
} catch (const nlohmann::json::exception& error) {
  return CorruptError("the stored mapping is malformed: {}", error.what());
}

Result<std::optional<TableMapping>> TableMapping::Of(const TableDescriptor& table) {
  return Parse(table.attributes.Get(kAttribute))
      .Within(StrFormat("the attribute {} of {}", kAttribute, table.name.ToString()));
}

std::string TableMapping::ToJson() const {
  // HBase's shell prints the descriptor, so members that are empty, zero or false are left out.
  const auto terse = [](nlohmann::ordered_json object) {
    nlohmann::ordered_json kept = nlohmann::ordered_json::object();
    for (const auto& [name, value] : object.items()) {
      const bool is_default = value.is_string() ? value.get_ref<const std::string&>().empty()
                                                : value == 0 || value == false;
      if (name == "field" || !is_default) kept[name] = value;
    }
    return kept;
  };
  nlohmann::ordered_json root = terse({{"format_version", kMappingVersion},
                                       {"key_separator", Escape(separator)},
                                       {"salt", salt},
                                       {"like", like},
                                       {"stored_delimiters", Escape(stored_delimiters)}});
  for (const auto& [field, binary, pad, reverse, md5] : key) {
    root["key"].push_back(terse(
        {{"field", field}, {"binary", binary}, {"pad", pad}, {"reverse", reverse}, {"md5", md5}}));
  }
  for (const auto& [name, type, column, storage] : fields) {
    root["fields"].push_back(terse({{"name", Escape(name)},
                                    {"type", Escape(type)},
                                    {"column", Escape(column)},
                                    {"storage", Escape(storage)}}));
  }
  return root.dump();
}

std::string TableMapping::Spell(const KeyPart& part, std::string_view name) {
  std::string entry(name);
  if (part.binary) entry += ":binary";
  if (part.pad > 0) entry += StrFormat(":pad={}", part.pad);
  if (part.reverse) entry += ":reverse";
  if (part.md5 > 0) entry += StrFormat(":md5={}", part.md5);
  return entry;
}

Status CheckFitsMapping(const TableDescriptor& table, std::string_view json) {
  HB_ASSIGN(const std::optional<TableMapping> given, TableMapping::Parse(json));
  if (!given) return {};
  HB_ASSIGN(const std::optional<TableMapping> stored, TableMapping::Of(table));
  if (!stored) return {};
  constexpr std::string_view kWayOn = "or if the change is meant, give --allow-other-mapping";
  if (!HaveOneKeyRecipe(*stored, *given)) {
    return InputError(
        "the rows of {} have keys from {}, and the new rows from {}, so nobody would find them; "
        "make the keys as the table has them, {}",
        table.name.ToString(), DescribeKeyRecipe(*stored), DescribeKeyRecipe(*given), kWayOn);
  }
  std::map<std::string_view, const TableMapping::Field*> by_column;
  for (const TableMapping::Field& field : stored->fields) by_column[field.column] = &field;
  for (const TableMapping::Field& field : given->fields) {
    const auto known = by_column.find(field.column);
    if (field.column.empty() || known == by_column.end()) continue;
    const TableMapping::Field& old = *known->second;
    if (old.storage == field.storage && AreStoredAlike(old.type, field.type, !old.storage.empty()))
      continue;
    return InputError(
        "{} stores the column {} as {}, and the new rows have it as {}; give it the table's type "
        "with --schema and --columns, {}",
        table.name.ToString(), field.column, DescribeStorage(old), DescribeStorage(field), kWayOn);
  }
  return {};
}

}  // namespace hbulk
