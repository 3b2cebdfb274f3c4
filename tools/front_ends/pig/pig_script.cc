#include "tools/front_ends/pig/pig_script.h"

#include <numeric>
#include <set>

#include "base/errors.h"
#include "base/text.h"
#include "records/mapping/column_entry.h"
#include "tools/front_ends/pig/pig_schema.h"
#include "tools/front_ends/projection.h"

namespace hbulk {
namespace {

// A Pig relation: the files of a LOAD, and the fields that FOREACH has picked from them.
struct Relation {
  PlainCommand command{"import"};  // Has the files and the options for their format.
  std::vector<Type> loaded;        // Empty if LOAD gives no schema.
  std::vector<size_t> fields;      // Indexes into `loaded`.
  std::vector<std::string> names;
  bool has_types_in_files = false;  // A columnar file gives a type that LOAD does not state.
};

// The second argument of HBaseStorage.
struct StorageOptions {
  bool binary = false;
  std::string separators = ",";
  bool spaces_separate = true;
  bool has_timestamp = false;
  bool has_tombstone = false;
};

Result<Type> PigType(const Syntax& field) {
  if (const Syntax* map = field.Find("map")) {
    HB_ASSIGN(const Type value, PigType(*map));
    return Type{.kind = Type::Kind::kMap, .members = {{}, value}};
  }
  const std::string name = ToLower(field.ValueOf("type").value_or("bytearray"));
  const std::map<std::string_view, std::string> types = {
      {"bytearray", "string"}, {"chararray", "string"},  {"int", "int"},
      {"long", "bigint"},      {"float", "float"},       {"double", "double"},
      {"boolean", "boolean"},  {"datetime", "timestamp"}};
  if (!types.contains(name))
    return UnsupportedFeature("Pig's type " + Quote(name),
                              "load the field as chararray, which stores it as written");
  return ParseSchema("x " + types.at(name))->front();
}

std::vector<std::string> SplitOnAny(std::string text, std::string_view separators) {
  std::ranges::replace_if(text, [&](char c) { return separators.contains(c); }, '\n');
  std::vector<std::string> words;
  for (const std::string_view word : Split(text, '\n')) {
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

Result<StorageOptions> ParseStorageOptions(const std::string& text, std::string caster) {
  const std::set<std::string_view> for_reading = {
      "loadKey",      "gt",           "lt",       "gte",         "lte",
      "regex",        "limit",        "caching",  "cacheBlocks", "maxResultsPerColumnFamily",
      "minTimestamp", "maxTimestamp", "timestamp"};
  StorageOptions options;
  const std::vector<std::string> words = SplitOnAny(text, " ");
  for (size_t i = 0; i < words.size(); ++i) {
    const size_t equals = std::min(words[i].find('='), words[i].size());
    const size_t start = std::min(words[i].find_first_not_of('-'), equals);
    const std::string name = words[i].substr(start, equals - start);
    std::string value = words[i].substr(std::min(equals + 1, words[i].size()));
    if (value.empty() && i + 1 < words.size() && words[i + 1][0] != '-') value = words[++i];
    if (name == "caster") {
      caster = value;
    } else if (name == "delim") {
      options.separators = value;
    } else if (name == "ignoreWhitespace") {
      options.spaces_separate = !SameName(value, "false");
    } else if (name == "includeTimestamp" || name == "includeTombstone") {
      (name == "includeTimestamp" ? options.has_timestamp : options.has_tombstone) =
          !SameName(value, "false");
    } else if (name != "noWAL" && !for_reading.contains(name)) {
      return UsageError("HBaseStorage has no option {}", Quote(name));
    }
  }
  options.binary = caster.ends_with("HBaseBinaryConverter");
  if (options.binary || caster.ends_with("Utf8StorageConverter")) return options;
  return UnsupportedFeature("the caster " + Quote(caster),
                            "use Utf8StorageConverter or HBaseBinaryConverter");
}

// Translates one of HBaseStorage's columns into an entry of --columns.
Result<std::string> TranslatePigColumn(const std::string& column, const Type& type, bool binary) {
  const size_t colon = std::min(column.find(':'), column.size());
  const bool is_family = colon + 1 >= column.size() || column.ends_with('*');
  if (is_family != (type.kind == Type::Kind::kMap)) {
    return UsageError("{} {}", Quote(column),
                      is_family ? "takes a map; declare its field so in LOAD's AS"
                                : "is one cell, but its field is a map; write it as FAMILY:*");
  }
  if (type.kind == Type::Kind::kTimestamp)
    return UnsupportedFeature("datetime cells",
                              "load the field as chararray, which stores it as written");
  binary = binary && (is_family ? type.members[1] : type).kind != Type::Kind::kString;
  return ColumnEntry::Spell(is_family ? column.substr(0, colon) + ":" : column) +
         (binary ? "#b" : "");
}

class PigScript {
 public:
  PigScript(bool local, Translation& translation) : local_(local), translation_(translation) {}

  Status Run(const Syntax& statement) {
    if (statement.kind == "load") return Load(statement);
    if (statement.kind == "set") return {};
    if (statement.kind == "other") {
      return UnsupportedFeature(
          StrFormat("this use of Pig's {}", *statement.ValueOf("verb")),
          "STORE the result as text with Pig and LOAD that, or write it as a query for `hbulk "
          "spark`");
    }
    const auto source = relations_.find(*statement.ValueOf("source"));
    if (source == relations_.end())
      return UsageError("there is no relation {}", Quote(*statement.ValueOf("source")));
    return statement.kind == "store" ? Store(statement, source->second)
                                     : Project(statement, source->second);
  }

 private:
  Status Load(const Syntax& load) {
    const std::string function = load.ValueOf("function").value_or("PigStorage");
    const std::vector<const Syntax*> arguments = load.FindAll("argument");
    const std::string_view name = std::string_view(function).substr(function.rfind('.') + 1);
    const std::string columnar = name == "ParquetLoader" ? "parquet"
                                 : name == "OrcStorage"  ? "orc"
                                                         : "";
    if (function != "PigStorage" && function != "org.apache.pig.builtin.PigStorage" &&
        columnar.empty()) {
      return UnsupportedFeature(
          "the loader " + function,
          "use PigStorage, ParquetLoader or OrcStorage, or give the files to `hbulk import`");
    }
    if (!columnar.empty() && !arguments.empty())
      return UnsupportedFeature("arguments to " + function,
                                "name the fields with AS, and pick them with FOREACH");
    const std::string option(arguments.size() > 1 ? Trim(arguments[1]->Value()) : "");
    if (!option.empty() && option != "-schema" && option != "-noschema") {
      return UnsupportedFeature("PigStorage's " + option, "name the fields with AS");
    }
    Relation relation;
    std::string list = *load.ValueOf("path");
    for (int depth = 0; char& c : list) {
      depth += c == '{' ? 1 : c == '}' ? -1 : 0;
      if (c == ',' && depth == 0) c = '\n';
    }
    for (const std::string& pattern : SplitOnAny(list, "")) {
      HB_ASSIGN(const std::vector<std::string> paths, translation_.InputsAt(pattern, local_));
      relation.command.operands.insert(relation.command.operands.end(), paths.begin(), paths.end());
    }
    relation.command.options = {{"--like", "pig"},
                                {"--format", columnar.empty() ? "tsv" : columnar}};
    if (columnar.empty()) {
      relation.command.Set("--header", "false");
      relation.command.Set("--charset", "binary");
    }
    relation.command.Set("--duplicates", "last");
    if (!arguments.empty()) {
      // PigStorage undoes escapes once more.
      const std::string text = arguments[0]->Value();
      const bool as_is = text.size() == 1 || text.starts_with("\\x");
      std::string delimiter = as_is ? text : Syntax{.text = "'" + text + "'"}.Value();
      const auto starts_character = [](uint8_t c) { return (c & 0xC0) != 0x80; };
      if (!as_is && std::ranges::count_if(delimiter, starts_character) == 1)
        delimiter = {ByteOfCharacter(delimiter)};
      if (!as_is && delimiter.size() != 1)
        return UsageError("PigStorage's delimiter must be one character");
      relation.command.Set("--delimiter", delimiter.size() == 1 ? Escape(delimiter) : delimiter);
    }
    Syntax schema = load;
    if (load.Find("field") == nullptr && option != "-noschema" && columnar.empty()) {
      HB_ASSIGN(const ClusterOptions cluster, translation_.cluster());
      HB_ASSIGN(schema, ReadStoredPigSchema(Cluster(cluster), relation.command.operands));
      if (schema.children.empty() && option == "-schema")
        return InputError("there is no .pig_schema with the input; name the fields with AS");
    }
    relation.has_types_in_files = !columnar.empty() && schema.Find("field") == nullptr;
    for (const Syntax* field : schema.FindAll("field")) {
      if (!columnar.empty() && field->Find("type") == nullptr && field->Find("map") == nullptr)
        relation.has_types_in_files = true;
      relation.fields.push_back(relation.loaded.size());
      HB_ASSIGN(relation.loaded.emplace_back(), PigType(*field));
      relation.loaded.back().name = relation.names.emplace_back(*field->ValueOf("name"));
    }
    relations_[*load.ValueOf("target")] = relation;
    return {};
  }

  Status Project(const Syntax& project, const Relation& source) {
    Relation relation{.command = source.command,
                      .loaded = source.loaded,
                      .has_types_in_files = source.has_types_in_files};
    for (const Syntax* field : project.FindAll("field")) {
      const std::string name = *field->ValueOf("source");
      const size_t place = name[0] == '$'
                               ? ParseInteger<size_t>(name.substr(1)).value_or(SIZE_MAX)
                               : std::ranges::find(source.names, name) - source.names.begin();
      if (place >= source.fields.size())
        return UsageError("there is no field {}; name the fields in LOAD's AS", Quote(name));
      relation.fields.push_back(source.fields[place]);
      relation.names.push_back(field->ValueOf("name").value_or(source.names[place]));
    }
    relations_[*project.ValueOf("target")] = relation;
    return {};
  }

  Status Store(const Syntax& store, const Relation& source) {
    const std::vector<const Syntax*> arguments = store.FindAll("argument");
    if (!store.ValueOf("function").value_or("").ends_with("HBaseStorage") || arguments.empty()) {
      return UnsupportedFeature("any STORE but USING HBaseStorage('COLUMNS')",
                                "leave the others to Pig");
    }
    HB_ASSIGN(
        const StorageOptions options,
        ParseStorageOptions(arguments.size() > 1 ? arguments[1]->Value() : "",
                            translation_.Property("pig.hbase.caster", "Utf8StorageConverter")));
    if (options.binary && source.has_types_in_files)
      return UnsupportedFeature("HBaseBinaryConverter on fields of no stated type",
                                "give each its type in LOAD's AS");
    std::vector<std::string> columns = {":key"};
    if (options.has_timestamp) columns.emplace_back(":timestamp");
    if (options.has_tombstone) columns.emplace_back("-");
    for (const std::string& column :
         SplitOnAny(arguments[0]->Value(),
                    options.separators + (options.spaces_separate ? " \t\r" : ""))) {
      columns.push_back(column);
    }
    PlainCommand command = source.command;
    const std::string table = *store.ValueOf("path");
    command.Set("--table", table.starts_with("hbase://") ? table.substr(8) : table);
    HB_TRY(source.loaded.empty() ? MapRawFields(columns, options, command)
                                 : MapFields(source, columns, options, command));
    translation_.Add(command);
    return {};
  }

  static Status MapRawFields(std::vector<std::string> columns, const StorageOptions& options,
                             PlainCommand& command) {
    if (options.has_tombstone)
      return UsageError("-includeTombstone takes a boolean; declare its field so in LOAD's AS");
    for (std::string& column : columns) {
      HB_ASSIGN(column, TranslatePigColumn(column, {}, false));
    }
    command.Set("--columns", Join(columns, ","));
    return {};
  }

  static Status MapFields(const Relation& source, std::span<const std::string> columns,
                          const StorageOptions& options, PlainCommand& command) {
    if (source.fields.size() > columns.size()) {
      return UsageError(
          "the relation has {}, but with the row key there is room for {}; list a column for each",
          CountOf(source.fields.size(), "field"), columns.size());
    }
    Projection projection(source.loaded);
    for (size_t i = 0; i < source.fields.size(); ++i) {
      const Type& type = source.loaded[source.fields[i]];
      std::string entry = columns[i];
      if (entry == "-") command.Set("--delete-field", type.name);
      if (entry != "-" && entry != ":timestamp") {
        HB_ASSIGN(entry, TranslatePigColumn(entry, type, options.binary));
      }
      if (!projection.Send(source.fields[i], type, entry))
        return UnsupportedFeature("storing one field in two columns", "STORE it twice");
    }
    return projection.AddTo(command);
  }

  bool local_;
  Translation& translation_;
  std::map<std::string, Relation> relations_;
};

}  // namespace

Status TranslatePigScript(const Syntax& source, bool local, Translation& translation) {
  HB_ASSIGN(const Syntax script, ParsePigScript(source));
  // A SET holds for the whole script, wherever it stands.
  for (const Syntax* set : script.FindAll("set"))
    HB_TRY(
        set->WithPosition(translation.SetProperty(*set->ValueOf("key"), *set->ValueOf("value"))));
  PigScript pig(local, translation);
  for (const Syntax& statement : script.children)
    HB_TRY(statement.WithPosition(pig.Run(statement)));
  return script.Find("store") != nullptr
             ? Status()
             : UsageError("the script has no STORE, or quits before it, so it does nothing");
}

}  // namespace hbulk
