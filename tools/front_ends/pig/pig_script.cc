#include "tools/front_ends/pig/pig_script.h"

#include <numeric>
#include <set>

#include "base/errors.h"
#include "base/text.h"
#include "records/mapping/column_entry.h"
#include "tools/front_ends/pig/pig_operators.h"
#include "tools/front_ends/pig/pig_schema.h"
#include "tools/front_ends/projection.h"

namespace hbulk {
namespace {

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
  return PigScalarType(field.ValueOf("type").value_or("bytearray"));
}

bool IsBytearray(const Syntax& field) {
  const Syntax* map = field.Find("map");
  return SameName((map == nullptr ? field : *map).ValueOf("type").value_or("bytearray"),
                  "bytearray");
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
    if (statement.kind == "set") return {};
    if (statement.kind == "store") return Store(statement);
    if (statement.kind == "define") {
      defined_.insert(*statement.ValueOf("name"));
      return {};
    }
    if (statement.kind == "other") {
      return statement.WithPosition(
          UnsupportedFeature(StrFormat("Pig's {}", *statement.ValueOf("verb")),
                             "run that statement with Pig, or leave it out"));
    }
    if (statement.kind == "split") {
      HB_ASSIGN(const PigRelations parts, Plan(statement, PlanPigSplit));
      for (const auto& [name, relation] : parts) relations_.insert_or_assign(name, relation);
      return {};
    }
    Result<PigRelation> relation =
        statement.kind == "load" ? Load(statement) : Plan(statement, PlanPigOperator);
    if (!relation.ok() && statement.kind == "load")
      relation = statement.WithPosition(relation.status());
    relations_.insert_or_assign(*statement.ValueOf("target"), std::move(relation));
    return {};
  }

 private:
  // An error has the position of the statement that caused it, which may be an earlier one.
  template <typename T>
  Result<T> Plan(const Syntax& statement,
                 Result<T> (*plan)(TokenReader&, const PigRelations&)) const {
    const Syntax& body = *statement.Find("body");
    HB_ASSIGN(TokenReader tokens, TokenReader::Open(body.text));
    for (size_t i = 0; tokens.Peek(i).kind != Token::Kind::kEnd; ++i) {
      if (defined_.contains(tokens.Peek(i).Name()) && tokens.Peek(i + 1).Is("("))
        return statement.WithPosition(UnsupportedFeature(
            "Pig's DEFINE for " + Quote(tokens.Peek(i).text), "use Pig's built-in functions"));
    }
    const Result<T> planned = plan(tokens, relations_);
    if (planned.ok() || planned.status().message().starts_with("line ")) return planned;
    return statement.WithPosition(UsageError("{}", planned.status().message()));
  }

  Result<PigRelation> Load(const Syntax& load) {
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
    PlainCommand command{"import"};
    std::string list = *load.ValueOf("path");
    for (int depth = 0; char& c : list) {
      depth += c == '{' ? 1 : c == '}' ? -1 : 0;
      if (c == ',' && depth == 0) c = '\n';
    }
    for (const std::string& pattern : SplitOnAny(list, "")) {
      HB_ASSIGN(const std::vector<std::string> paths, translation_.InputsAt(pattern, local_));
      command.operands.insert(command.operands.end(), paths.begin(), paths.end());
    }
    command.options = {{"--like", "pig"}, {"--format", columnar.empty() ? "tsv" : columnar}};
    if (columnar.empty()) {
      command.Set("--header", "false");
      command.Set("--charset", "binary");
    }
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
      command.Set("--delimiter", delimiter.size() == 1 ? Escape(delimiter) : delimiter);
    }
    Syntax schema = load;
    if (load.Find("field") == nullptr && option != "-noschema" && columnar.empty()) {
      HB_ASSIGN(const ClusterOptions cluster, translation_.cluster());
      HB_ASSIGN(schema, ReadStoredPigSchema(Cluster(cluster), command.operands));
      if (schema.children.empty() && option == "-schema")
        return InputError("there is no .pig_schema with the input; name the fields with AS");
    }
    std::vector<Type> inputs;
    std::vector<bool> bytes_fields;
    for (const Syntax* field : schema.FindAll("field")) {
      HB_ASSIGN(inputs.emplace_back(), PigType(*field));
      inputs.back().name = *field->ValueOf("name");
      bytes_fields.push_back(IsBytearray(*field));
    }
    const bool has_hidden_types =
        !columnar.empty() && (inputs.empty() || std::ranges::contains(bytes_fields, true));
    return PigRelation{
        {Flow::Of(command, inputs), bytes_fields, !inputs.empty(), has_hidden_types}};
  }

  Status Store(const Syntax& store) {
    const Result<PigRelation> relation = FindPigRelation(*store.ValueOf("source"), relations_);
    if (!relations_.contains(*store.ValueOf("source")))
      return store.WithPosition(relation.status());
    HB_TRY(relation.status());
    for (const PigFlow& branch : *relation) HB_TRY(store.WithPosition(StoreBranch(store, branch)));
    return {};
  }

  Status StoreBranch(const Syntax& store, const PigFlow& source) {
    const std::vector<const Syntax*> arguments = store.FindAll("argument");
    if (!store.ValueOf("function").value_or("").ends_with("HBaseStorage") || arguments.empty()) {
      return UnsupportedFeature("any STORE but USING HBaseStorage('COLUMNS')",
                                "leave the others to Pig");
    }
    HB_ASSIGN(
        const StorageOptions options,
        ParseStorageOptions(arguments.size() > 1 ? arguments[1]->Value() : "",
                            translation_.Property("pig.hbase.caster", "Utf8StorageConverter")));
    if (source.has_hidden_types && (options.binary || !source.flow.PickedInputs()))
      return UnsupportedFeature(options.binary ? "HBaseBinaryConverter on fields of no stated type"
                                               : "expressions on fields of no stated type",
                                "give each its type in LOAD's AS");
    std::vector<std::string> columns = {":key"};
    if (options.has_timestamp) columns.emplace_back(":timestamp");
    if (options.has_tombstone) columns.emplace_back("-");
    for (const std::string& column :
         SplitOnAny(arguments[0]->Value(),
                    options.separators + (options.spaces_separate ? " \t\r" : ""))) {
      columns.push_back(column);
    }
    HB_ASSIGN(PlainCommand command, source.has_schema
                                        ? MapFields(source.flow, columns, options)
                                        : MapRawFields(source.flow, columns, options));
    const std::string table = *store.ValueOf("path");
    command.Set("--table", table.starts_with("hbase://") ? table.substr(8) : table);
    // An ORDER would choose between duplicates, so they then stay an error.
    if (!source.flow.is_sorted) command.Set("--duplicates", "last");
    translation_.Add(command);
    return {};
  }

  static Result<PlainCommand> MapRawFields(const Flow& flow, std::vector<std::string> columns,
                                           const StorageOptions& options) {
    if (!flow.conditions.empty())
      return UsageError("a relation that is filtered needs a schema; name the fields in LOAD's AS");
    if (options.has_tombstone)
      return UsageError("-includeTombstone takes a boolean; declare its field so in LOAD's AS");
    for (std::string& column : columns) {
      HB_ASSIGN(column, TranslatePigColumn(column, {}, false));
    }
    PlainCommand command = flow.command;
    if (flow.limit) command.Set("--limit", std::to_string(*flow.limit));
    command.Set("--columns", Join(columns, ","));
    return command;
  }

  static Result<PlainCommand> MapFields(Flow flow, std::vector<std::string> entries,
                                        const StorageOptions& options) {
    if (flow.fields.size() > entries.size()) {
      return UsageError(
          "the relation has {}, but with the row key there is room for {}; list a column for each",
          CountOf(flow.fields.size(), "field"), entries.size());
    }
    entries.resize(flow.fields.size());
    const std::optional<std::vector<size_t>> picked = flow.PickedInputs();
    Projection projection(flow.inputs);
    bool only_picks = picked.has_value();
    for (size_t i = 0; i < entries.size(); ++i) {
      HB_ASSIGN(const Type type, flow.TypeOf(flow.fields[i].value));
      if (entries[i] != "-" && entries[i] != ":timestamp") {
        HB_ASSIGN(entries[i], TranslatePigColumn(entries[i], type, options.binary));
      }
      only_picks = only_picks && projection.Send((*picked)[i], type, entries[i]);
      // Pig's names may be missing, and may differ only in letter case.
      flow.fields[i].name = StrFormat("c{}", i);
    }
    PlainCommand command = flow.command;
    if (only_picks) {
      HB_TRY(projection.AddTo(command));
    } else {
      HB_ASSIGN(command, flow.Import(entries));
    }
    if (const size_t at = std::ranges::find(entries, "-") - entries.begin(); at < entries.size())
      command.Set("--delete-field", only_picks ? flow.fields[at].value.text : flow.fields[at].name);
    return command;
  }

  bool local_;
  Translation& translation_;
  PigRelations relations_;
  std::set<std::string> defined_;  // By DEFINE.
};

}  // namespace

Status TranslatePigScript(const Syntax& source, bool local, Translation& translation) {
  HB_ASSIGN(const Syntax script, ParsePigScript(source));
  // A SET holds for the whole script, wherever it stands.
  for (const Syntax* set : script.FindAll("set"))
    HB_TRY(
        set->WithPosition(translation.SetProperty(*set->ValueOf("key"), *set->ValueOf("value"))));
  PigScript pig(local, translation);
  for (const Syntax& statement : script.children) HB_TRY(pig.Run(statement));
  return script.Find("store") != nullptr
             ? Status()
             : UsageError("the script has no STORE, or quits before it, so it does nothing");
}

}  // namespace hbulk
