#include "hbulk/input/mapping.h"

#include <algorithm>
#include <set>

#include "hbulk/base/errors.h"
#include "hbulk/base/text.h"
#include "hbulk/hfile/cell.h"
#include "hbulk/input/record_format.h"

namespace hbulk {
namespace {

auto NameOf(const Mapping::Column& column) { return std::tie(column.family, column.qualifier); }

Status AsUsageError(const Status& status) {
  return status.ok() ? status : UsageError("{}", status.message());
}

Result<size_t> FindField(std::span<const std::string> names, std::string_view option,
                         std::string_view name) {
  if (names.empty()) return UsageError("{} takes a name from the header; give --header", option);
  const auto loosely = [](std::string_view text) { return ToLower(Trim(text)); };
  const auto exact = std::ranges::count(names, name);
  const auto count = exact > 0 ? exact : std::ranges::count(names, loosely(name), loosely);
  if (count == 1) {
    return (exact > 0 ? std::ranges::find(names, name)
                      : std::ranges::find(names, loosely(name), loosely)) -
           names.begin();
  }
  return UsageError("{} {} matches {} of the header's names: {}", option, Quote(name),
                    count == 0 ? "none" : "several", Quote(Join(names, ", ")));
}

// The fields that have a part other than that of a column.
struct Roles {
  std::optional<size_t> key;
  std::optional<size_t> timestamp;
};

Status Assign(std::optional<size_t>& role, size_t field, std::string_view what) {
  if (role && *role != field) return UsageError("two fields are named as the {}; keep one", what);
  role = field;
  return {};
}

Status ParseEntry(std::string_view entry, size_t field, Roles& roles, Mapping& mapping) {
  if (entry == "-") return {};
  if (entry == "HBASE_ROW_KEY" || entry == ":key") return Assign(roles.key, field, "row key");
  if (entry == "HBASE_TS_KEY" || entry == ":timestamp") {
    return Assign(roles.timestamp, field, "timestamp");
  }
  if (entry.starts_with("HBASE_") && entry.find(':') == std::string_view::npos) {
    return UsageError("hbulk has no such special column; write - to skip the field");
  }
  if (entry.find_first_of("#{") != std::string_view::npos) {
    return UsageError("'#' and '{{' are reserved; in a name, write them as \\x23 and \\x7B");
  }
  const size_t colon = std::min(entry.find(':'), entry.size());
  Mapping::Column column{.field = field};
  HB_ASSIGN(column.family, Unescape(entry.substr(0, colon)));
  HB_ASSIGN(column.qualifier, Unescape(entry.substr(std::min(colon + 1, entry.size()))));
  HB_TRY(CheckFamily(column.family));
  mapping.columns.push_back(std::move(column));
  return {};
}

Status ColumnsFromSpec(std::string_view spec, size_t header_size, Roles& roles, Mapping& mapping) {
  for (const std::string_view entry : Split(spec, ',')) {
    HB_TRY(AsUsageError(ParseEntry(Trim(entry), mapping.field_count++, roles, mapping))
               .Within("--columns entry " + Quote(entry)));
  }
  if (header_size != 0 && header_size != mapping.field_count) {
    return InputError("the header has {} and --columns has {}; write - for a field to skip",
                      CountOf(header_size, "field"), mapping.field_count);
  }
  if (roles.key) return {};
  return UsageError("--columns has no row key; write HBASE_ROW_KEY for the field that holds it");
}

Status ColumnsFromNames(std::span<const std::string> names, const std::string& family, Roles& roles,
                        Mapping& mapping) {
  HB_TRY(AsUsageError(CheckFamily(family)));
  if (names.size() == 1) {
    return InputError(
        "the header {} is a single field; name the file's separator with --delimiter, or pass over "
        "a title with --skip-lines",
        Quote(names[0]));
  }
  mapping.field_count = names.size();
  if (!roles.key && roles.timestamp == 0) {
    return UsageError(
        "the first field is the timestamp; name the field for the row key with --key");
  }
  if (!roles.key) roles.key = 0;
  for (size_t field = 0; field < names.size(); ++field) {
    if (field == roles.key || field == roles.timestamp) continue;
    if (names[field].empty()) {
      return InputError(
          "field {} of the header has no name; name it, or give --columns with --header",
          field + 1);
    }
    mapping.columns.push_back({family, names[field], field});
  }
  return {};
}

Status CheckColumns(const Mapping& mapping) {
  if (mapping.columns.empty())
    return UsageError("no field is mapped to a column, so there are no cells");
  if (mapping.field_count > Mapping::kMaxFields) {
    return InputError("there are more fields than the limit of {}",
                      FormatCount(Mapping::kMaxFields));
  }
  const auto twin = std::ranges::adjacent_find(mapping.columns, {}, NameOf);
  if (twin != mapping.columns.end()) {
    return UsageError("fields {} and {} both go to the column {}; give each its own with --columns",
                      twin->field + 1, std::next(twin)->field + 1,
                      Quote(twin->family + ":" + twin->qualifier));
  }
  std::set<std::string_view> families;
  for (const Mapping::Column& column : mapping.columns) {
    families.insert(column.family);
    HB_TRY(CheckCell({.row = "any", .qualifier = column.qualifier}));
  }
  if (families.size() <= kMaxFamilies) return {};
  return UsageError("there are more families than the limit of {}", kMaxFamilies);
}

}  // namespace

Result<Mapping> Mapping::Resolve(const MappingOptions& options,
                                 std::span<const std::string> names) {
  Roles roles;
  if (!options.key.empty()) {
    HB_ASSIGN(roles.key, FindField(names, "--key", options.key));
  }
  if (!options.timestamp_field.empty()) {
    HB_ASSIGN(roles.timestamp, FindField(names, "--timestamp-field", options.timestamp_field));
  }
  Mapping mapping;
  HB_TRY(options.columns.empty() ? ColumnsFromNames(names, options.family, roles, mapping)
                                 : ColumnsFromSpec(options.columns, names.size(), roles, mapping));
  mapping.key_field = roles.key.value_or(0);
  mapping.timestamp_field = roles.timestamp;
  mapping.skip_empty = options.skip_empty;
  std::ranges::stable_sort(mapping.columns, {}, NameOf);
  HB_TRY(CheckColumns(mapping));
  return mapping;
}

std::string Mapping::Describe() const {
  std::vector<std::string> entries(field_count, "-");
  entries[key_field] = "HBASE_ROW_KEY";
  if (timestamp_field) entries[*timestamp_field] = "HBASE_TS_KEY";
  for (const Column& column : columns) {
    entries[column.field] = Escape(column.family + ":" + column.qualifier);
  }
  return Join(entries, ",");
}

bool Mapping::HasColumnsOf(const Mapping& other) const {
  return std::ranges::equal(columns, other.columns, {}, NameOf, NameOf);
}

}  // namespace hbulk
