#include "tools/front_ends/hive/hive_table.h"

#include <set>

#include "base/errors.h"
#include "base/text.h"
#include "io/s3/s3_bucket.h"
#include "records/mapping/column_entry.h"
#include "tools/front_ends/projection.h"
#include "tools/front_ends/settings.h"

namespace hbulk {
namespace {

// A number stands for that byte, and of any other text only the first character counts.
std::string DelimiterOf(const HiveTable& table, const std::string& key, std::string_view fallback) {
  const std::string text = table.Property(key, fallback);
  const std::optional<int8_t> number = ParseInteger<int8_t>(text);
  if (text.empty()) return Escape(fallback);
  return Escape(std::string(1, number ? static_cast<char>(*number) : ByteOfCharacter(text)));
}

Result<bool> IsStoredInBinary(const HiveTable& table, const Type& type, std::string_view word) {
  const std::string storage = word == "-"
                                  ? table.Property("hbase.table.default.storage.type", "string")
                                  : std::string(word);
  const auto starts = [&](std::string_view whole) {
    return !storage.empty() && whole.starts_with(storage);
  };
  if (!starts("binary") && !starts("string"))
    return UsageError("after '#' comes b, s or -, and not {}", Quote(storage));
  if (starts("string") || type.kind == Type::Kind::kString || type.is_collection()) return false;
  if (type.kind >= Type::Kind::kBinary && type.kind <= Type::Kind::kFloat) return true;
  return UsageError("Hive cannot store {} in binary; mark the column #s", type.ToString());
}

// Translates one entry of hbase.columns.mapping into an entry of --columns.
Result<std::string> TranslateEntry(const HiveTable& table, const Type& type,
                                   std::string_view text) {
  const size_t mark = std::min(text.find('#'), text.size());
  const std::string_view column = text.substr(0, mark);
  const std::vector<std::string_view> storage =
      Split(mark < text.size() ? text.substr(mark + 1) : "-", ':');
  if (std::ranges::count(column, ':') != 1)
    return UsageError("an entry has exactly one colon, as in :key, cf:q and cf:");
  if (column == ":timestamp") {
    if (type.ToString() == "bigint" || type.kind == Type::Kind::kTimestamp)
      return std::string(column);
    return UsageError("the timestamp must be a bigint or a timestamp, and not {}", type.ToString());
  }
  const bool is_pattern =
      column.ends_with(".*") &&
      SameName(table.Property("hbase.columns.mapping.regex.matching", "true"), "true");
  if (!column.ends_with(':') && !is_pattern) {
    if (storage.size() > 1) return UsageError("only a whole family takes a pair after '#'");
    HB_ASSIGN(const bool binary, IsStoredInBinary(table, type, storage[0]));
    return ColumnEntry::Spell(column) + (binary ? "#b" : "");
  }
  if (type.kind != Type::Kind::kMap) {
    return UsageError("a whole family must be mapped to a map, but {} is {}", Quote(type.name),
                      type.ToString());
  }
  if (mark < text.size() && storage.size() != 2)
    return UsageError("a whole family takes a pair after '#', as in #s:b");
  HB_ASSIGN(const bool binary_keys, IsStoredInBinary(table, type.members[0], storage.front()));
  HB_ASSIGN(const bool binary_values, IsStoredInBinary(table, type.members[1], storage.back()));
  return ColumnEntry::Spell(column.substr(0, column.find(':') + 1)) +
         (binary_keys || binary_values
              ? StrFormat("#{}:{}", binary_keys ? 'b' : 's', binary_values ? 'b' : 's')
              : "");
}

Status MapToHBase(HiveTable& table) {
  HB_TRY(table.CheckProperties());
  table.hbase_name = table.Property(
      "hbase.table.name", table.name.starts_with("default.") ? table.name.substr(8) : table.name);
  HB_TRY(TableName::Parse(table.hbase_name).status().Within("hbase.table.name"));
  const std::string mapping = table.Property("hbase.columns.mapping");
  std::vector<std::string_view> entries = Split(mapping, ',');
  for (std::string_view& entry : entries) entry = Trim(entry);
  if (std::ranges::none_of(entries, [](std::string_view entry) {
        return entry.substr(0, entry.find('#')) == ":key";
      })) {
    entries.insert(entries.begin(), ":key");
  }
  if (mapping.empty() || entries.size() == 1)
    return UsageError("hbase.columns.mapping must name at least one column in HBase");
  if (entries.size() != table.columns.size()) {
    return UsageError("the table has {}, but hbase.columns.mapping has {}, counting the key",
                      CountOf(table.columns.size(), "column"), entries.size());
  }
  Projection projection(table.columns);
  std::set<std::string> families;
  for (size_t i = 0; i < entries.size(); ++i) {
    HB_ASSIGN(table.entries.emplace_back(),
              TranslateEntry(table, table.columns[i], entries[i])
                  .Within("hbase.columns.mapping entry " + Quote(entries[i])));
    projection.Send(i, table.columns[i], table.entries[i]);
    if (entries[i][0] != ':') families.emplace(entries[i].substr(0, entries[i].find(':')));
  }
  table.families.assign(families.begin(), families.end());
  PlainCommand unused;
  return projection.AddTo(unused);
}

Result<std::vector<Type>> ColumnsIn(const Syntax& list) {
  std::vector<Type> columns;
  for (const Syntax* column : list.FindAll("column")) {
    const Result<std::vector<Type>> type = ParseSchema("x " + column->Find("type")->text);
    HB_TRY(type.status().Within("the column " + column->Find("name")->text));
    columns.push_back(type->front());
    columns.back().name = ToLower(*column->ValueOf("name"));
  }
  return columns;
}

// Whether hbulk itself can read the file system that holds the table.
bool IsInReach(const HiveTable& table) {
  const std::string scheme = Path(table.location.value_or("")).scheme();
  return scheme.empty() || scheme == "file" || scheme.ends_with("hdfs") || IsS3Scheme(scheme);
}

// Sets the kind and the format of a table that is not in HBase.
void ChooseReader(HiveTable& table, const Syntax& create) {
  const std::string format = ToLower(create.ValueOf("format").value_or("textfile"));
  const std::string serde = create.ValueOf("serde").value_or("LazySimpleSerDe");
  if ((format == "textfile" || format.ends_with(".textinputformat")) &&
      serde.ends_with("LazySimpleSerDe") && IsInReach(table)) {
    return;
  }
  table.kind = HiveTable::Kind::kColumnar;
  for (const std::string columnar : {"parquet", "orc"}) {
    if (format == columnar || format == columnar + "file" ||
        format.ends_with(columnar + "inputformat")) {
      table.format = columnar;
      return;
    }
  }
  table.kind = HiveTable::Kind::kSerde;
  if (create.Find("serde") != nullptr)
    table.format = "ROW FORMAT SERDE " + create.Find("serde")->text;
  table.format += create.Find("output") == nullptr
                      ? " STORED AS " + format
                      : StrFormat(" STORED AS INPUTFORMAT {} OUTPUTFORMAT {}",
                                  create.Find("format")->text, create.Find("output")->text);
}

// Whether hbulk gives the property the effect that it has in Hive.
bool Honours(const HiveTable& table, const std::string& key) {
  const auto among = [&](std::string_view keys) {
    return std::ranges::contains(Split(keys, ' '), key);
  };
  if (key == "line.delim") return DelimiterOf(table, key, "\n") == Escape("\n");
  if (among("field.delim serialization.format collection.delim mapkey.delim")) return true;
  switch (table.kind) {
    case HiveTable::Kind::kText:
      return among(
          "escape.delim serialization.null.format serialization.encoding skip.header.line.count "
          "skip.footer.line.count serialization.last.column.takes.rest");
    case HiveTable::Kind::kHBase:
      return (key == "serialization.null.format" && table.Property(key) == "\\N") ||
             among(
                 "hbase.columns.mapping hbase.columns.mapping.regex.matching hbase.table.name "
                 "hbase.table.default.storage.type hbase.put.timestamp hive.hbase.generatehfiles "
                 "hfile.family.path hfile.compression");
    case HiveTable::Kind::kSerde:
      // The SerDe gets the table's properties and applies them. These three are applied by Hive's
      // engine instead, so they would be ignored.
      return !among("skip.footer.line.count transactional textinputformat.record.delimiter");
    default:
      return among("escape.delim serialization.null.format serialization.encoding");
  }
}

}  // namespace

Result<HiveTable> HiveTable::Define(const std::string& name, const Syntax& create) {
  HiveTable table{.name = name,
                  .external = create.Find("external") != nullptr,
                  .location = create.ValueOf("location")};
  HB_ASSIGN(table.columns, ColumnsIn(create));
  if (const Syntax* partitioned = create.Find("partitioned")) {
    HB_ASSIGN(table.partition_columns, ColumnsIn(*partitioned));
  }
  for (const Syntax* delimiters : create.FindAll("delimiters")) {
    for (const Syntax& delimiter : delimiters->children)
      table.properties[std::string(delimiter.kind)] = delimiter.Value();
  }
  table.SetProperties(create);
  const std::string output = create.ValueOf("output").value_or("");
  table.holds_range_keys = output.ends_with("HiveNullValueSequenceFileOutputFormat");
  if (output.ends_with("HiveHFileOutputFormat")) {
    if (table.columns.size() < 2 || !table.partition_columns.empty())
      return UsageError("a table of HFiles has a key, at least one more column, and no partitions");
    if (std::ranges::any_of(table.columns, &Type::is_collection))
      return UnsupportedFeature("collections in a table of HFiles",
                                "make strings of them with concat_ws");
    table.kind = Kind::kHBase;
    table.writes_hfiles = true;
    HB_TRY(table.CheckProperties());
    return table;
  }
  const std::optional<std::string> handler = create.ValueOf("handler");
  if (!handler) {
    ChooseReader(table, create);
    return table;
  }
  if (!ToLower(Trim(*handler)).ends_with("hbasestoragehandler")) {
    return UnsupportedFeature("the storage handler " + *handler,
                              "have Hive export that table as text");
  }
  for (const char* clause : {"partitioned", "like", "query"}) {
    if (create.Find(clause) == nullptr) continue;
    return UsageError("a table in HBase cannot take {}; list its columns, and fill it with INSERT",
                      Quote(create.Find(clause)->text));
  }
  table.kind = Kind::kHBase;
  HB_TRY(MapToHBase(table));
  return table;
}

void HiveTable::SetProperties(const Syntax& statement) {
  for (const Syntax* property : statement.FindAll("property")) {
    const std::string key(Trim(*property->ValueOf("key")));
    // For years, Hive itself misspelt collection.delim in this way.
    properties[key == "colelction.delim" ? "collection.delim" : key] = *property->ValueOf("value");
  }
}

void HiveTable::Add(Fill fill) {
  if (fill.overwrites && fill.partition.size() == partition_columns.size()) {
    std::erase_if(fills, [&](const Fill& earlier) { return earlier.partition == fill.partition; });
    if (partition_columns.empty()) has_own_files = false;
  }
  fills.push_back(std::move(fill));
}

bool HiveTable::OverwritesSome(const Fill& fill, std::span<const Fill> earlier) const {
  const auto may_share_partition = [&](const Fill& other) {
    return std::min(other.partition.size(), fill.partition.size()) < partition_columns.size();
  };
  return fill.overwrites && std::ranges::any_of(earlier, may_share_partition);
}

void HiveTable::MapToFamily(const std::string& family) {
  families = {family};
  entries = {":key"};
  for (const Type& column : std::span(columns).subspan(1))
    entries.push_back(ColumnEntry::Spell(family + ":" + column.name));
}

Status HiveTable::CheckProperties() const {
  for (const auto& [key, value] : properties) {
    if (Honours(*this, key) || IsIdleTableProperty(key, value)) continue;
    return UnsupportedFeature(
        StrFormat("the property {} of the table {}, which could change the result", Quote(key),
                  name),
        "leave it out if the data does not depend on it");
  }
  return {};
}

bool HiveTable::OwnsItsData() const {
  return !external || SameName(Property("external.table.purge"), "true");
}

bool HiveTable::IsPlain() const {
  return (kind == Kind::kText || (kind == Kind::kColumnar && IsInReach(*this))) &&
         (!columns.empty() || !has_own_files) && Property("skip.footer.line.count", "0") == "0" &&
         !SameName(Property("serialization.last.column.takes.rest"), "true");
}

std::string HiveTable::Property(const std::string& key, std::string_view fallback) const {
  const auto found = properties.find(key);
  return found == properties.end() ? std::string(fallback) : found->second;
}

void HiveTable::SetFileOptions(PlainCommand& command) const {
  if (kind == Kind::kColumnar) {
    command.Set("--format", format);
    return;
  }
  command.Set("--format", "hive");
  command.Set("--header", "false");
  for (const auto& [key, option] : std::initializer_list<std::pair<const char*, const char*>>{
           {properties.contains("field.delim") ? "field.delim" : "serialization.format",
            "--delimiter"},
           {"collection.delim", "--collection-delimiter"},
           {"mapkey.delim", "--map-key-delimiter"},
           {"escape.delim", "--escape"}}) {
    if (!Property(key).empty()) command.Set(option, DelimiterOf(*this, key, ""));
  }
  if (properties.contains("serialization.null.format"))
    command.Set("--null", Property("serialization.null.format"));
  if (properties.contains("skip.header.line.count"))
    command.Set("--skip-lines", Property("skip.header.line.count"));
  command.Set("--charset", Property("serialization.encoding", "binary"));
}

void HiveTable::SetStorageOptions(PlainCommand& command) const {
  command.Set("--like", "hive");
  if (properties.contains("collection.delim") || properties.contains("mapkey.delim")) {
    command.Set("--stored-delimiters", DelimiterOf(*this, "collection.delim", "\2") +
                                           DelimiterOf(*this, "mapkey.delim", "\3"));
  }
}

}  // namespace hbulk
