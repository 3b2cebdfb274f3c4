// The part of HiveScript that hands a query to Spark, with the script's tables as temporary views.
#include <cctype>
#include <nlohmann/json.hpp>

#include "base/errors.h"
#include "base/local_file.h"
#include "base/text.h"
#include "tools/console.h"
#include "tools/front_ends/hive/hive_script.h"
#include "tools/front_ends/settings.h"

namespace hbulk {
namespace {

// These settings change the defaults under which Spark would give a query another meaning than
// Hive.
constexpr std::string_view kAsHive =
    "SET spark.sql.ansi.enabled=false;\n"
    "SET spark.sql.legacy.timeParserPolicy=LEGACY;\n"
    "SET spark.sql.mapKeyDedupPolicy=LAST_WIN;\n";

// A name with its qualifiers, a string or a sign.
struct QueryWord {
  std::string_view text;
  std::vector<std::string> parts;  // Of a name, in lower case and without backticks.
  bool names_table = false;        // It stands where a table can.
};

// Removes the first piece of `rest`, which must not be empty: a word, something in quotes, a
// comment, or a single character.
std::string_view TakeLexeme(std::string_view& rest) {
  const auto in_word = [](uint8_t c) { return std::isalnum(c) != 0 || c == '_'; };
  const auto through = [&](std::string_view end) {
    return std::min(rest.find(end, 2), rest.size()) + end.size();
  };
  size_t size = 1;
  if (rest.starts_with("--")) {
    size = through("\n");
  } else if (rest.starts_with("/*")) {
    size = through("*/");
  } else if (std::string_view("'\"`").contains(rest[0])) {
    while (size < rest.size() && rest[size] != rest[0]) size += rest[size] == '\\' ? 2 : 1;
    ++size;
  } else if (in_word(rest[0])) {
    size = std::ranges::find_if_not(rest, in_word) - rest.begin();
  }
  size = std::min(size, rest.size());
  return std::exchange(rest, rest.substr(size)).substr(0, size);
}

bool IsAmong(std::string_view word, std::string_view list) {
  return std::ranges::any_of(Split(list, ' '), [&](auto entry) { return SameName(entry, word); });
}

std::vector<QueryWord> WordsOfQuery(std::string_view rest) {
  std::vector<QueryWord> words;
  std::vector<bool> in_from = {false};  // For each bracket that is open.
  while (!rest.empty()) {
    const std::string_view text = TakeLexeme(rest);
    if (Trim(text).empty() || text.starts_with("--") || text.starts_with("/*")) continue;
    std::string name = ToLower(text);
    std::erase(name, '`');
    const bool is_name =
        std::isalnum(static_cast<uint8_t>(text[0])) != 0 || text[0] == '_' || text[0] == '`';
    const std::string_view previous = words.empty() ? "" : words.back().text;
    if (is_name && previous == "." && words.size() > 1 && !words[words.size() - 2].parts.empty()) {
      words.pop_back();
      words.back().text = {words.back().text.begin(), text.end()};
      words.back().parts.push_back(name);
      continue;
    }
    const bool names_table = is_name && (IsAmong(previous, "from join table") ||
                                         (in_from.back() && IsAmong(previous, ", (")));
    words.push_back({text, is_name ? std::vector{name} : std::vector<std::string>(), names_table});
    if (text == "(") in_from.push_back(in_from.back() && IsAmong(previous, "from join , ("));
    if (text == ")" && in_from.size() > 1) in_from.pop_back();
    if (IsAmong(text, "from join select where by having limit with values"))
      in_from.back() = IsAmong(text, "from join");
  }
  return words;
}

std::string SqlName(const std::string& name) { return "`" + name + "`"; }

std::string SqlString(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) {
    const bool plain = static_cast<uint8_t>(c) >= ' ' && c != '\'' && c != '\\';
    quoted += plain ? std::string(1, c) : StrFormat("\\u{:04x}", static_cast<int>(c));
  }
  return quoted + "'";
}

// Returns Spark's name for the type. Spark holds char and varchar as strings.
std::string SparkType(const Type& type) {
  if (type.kind == Type::Kind::kChar || type.kind == Type::Kind::kVarchar) return "string";
  if (!type.is_collection()) return type.ToString();
  std::vector<std::string> members;
  for (const Type& member : type.members) {
    members.push_back((type.kind == Type::Kind::kStruct ? SqlName(member.name) + ":" : "") +
                      SparkType(member));
  }
  const std::string text = type.ToString();
  return StrFormat("{}<{}>", text.substr(0, text.find('<')), Join(members, ","));
}

// Returns SQL that casts `value` to the column's type. Unless `lenient`, the SQL raises an error
// for a value that the cast would truncate or make null.
std::string CastForColumn(const std::string& value, const Type& column, const std::string& table,
                          bool lenient) {
  std::string cast = StrFormat("CAST({} AS {})", value, SparkType(column));
  std::string unfit = StrFormat("{} IS NOT NULL AND {} IS NULL", value, cast);
  if (column.kind == Type::Kind::kChar || column.kind == Type::Kind::kVarchar) {
    unfit = StrFormat("length(rtrim({})) > {}", cast, column.size);
    cast = StrFormat("substr({}, 1, {})", cast, column.size);
    if (column.kind == Type::Kind::kChar) cast = "rtrim(" + cast + ")";
  }
  if (lenient) return cast;
  const std::string reason = StrFormat(
      " does not fit {}.{}, of the type {}; correct it or the type, or give --lenient to cut it or "
      "make it null",
      table, column.name, column.ToString());
  return StrFormat("if({}, raise_error(concat(CAST({} AS string), {})), {})", unfit, value,
                   SqlString(reason), cast);
}

// Returns a query for the rows of `earlier` that are left once `fill` has overwritten its
// partitions. `added` is the query for the rows of `fill`.
std::string WithoutPartitions(const std::string& earlier, const std::string& added,
                              const HiveTable& table, const HiveTable::Fill& fill) {
  const bool is_fixed = fill.partition.size() == table.partition_columns.size();
  std::vector<std::string> same;
  for (const Type& column : table.partition_columns) {
    same.push_back(StrFormat(
        "earlier.{} <=> {}", SqlName(column.name),
        is_fixed ? CastForColumn(SqlString(fill.partition.at(column.name)), column, "", true)
                 : "added." + SqlName(column.name)));
  }
  return StrFormat("SELECT * FROM ({}) earlier {} ({})", earlier,
                   is_fixed ? "WHERE NOT" : "LEFT ANTI JOIN (" + added + ") added ON",
                   Join(same, " AND "));
}

bool Calls(const std::string& query, std::string_view function) {
  const std::vector<QueryWord> words = WordsOfQuery(query);
  return std::ranges::adjacent_find(words, [&](const QueryWord& name, const QueryWord& next) {
           return SameName(name.text, function) && next.text == "(";
         }) != words.end();
}

bool IsUnrepeatable(const std::string& query) {
  const std::vector<QueryWord> words = WordsOfQuery(query);
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view after = i + 2 < words.size() ? words[i + 2].text : "";
    if (IsAmong(words[i].text, "current_timestamp current_date") ||
        (SameName(words[i].text, "unix_timestamp") && after == ")") ||
        (IsAmong(words[i].text, "rand uuid reflect java_method now") && i + 1 < words.size() &&
         words[i + 1].text == "(")) {
      return true;
    }
  }
  return false;
}

}  // namespace

// `before` and `after` are the rest of the statement that holds the query.
Result<PlainCommand> HiveScript::OnSpark(const std::string& query, const std::string& before,
                                         const std::string& after) {
  SparkSetup setup = setup_;
  reached_.clear();
  HB_ASSIGN(const std::string bound, Bind(query, setup));
  const auto hashes = [](const std::string& text) { return Calls(text, "hash"); };
  if (hashes(bound) || std::ranges::any_of(setup.statements, hashes)) {
    return UnsupportedFeature(
        "Hive's hash in a query that goes to Spark, whose hash gives other numbers",
        "use crc32 or md5, or give the query's result to `hbulk import --select`");
  }
  for (const std::string& view : reached_) {
    if (!spent_.insert(view).second) {
      return UnsupportedFeature(
          "a second query of a table that the script fills with random values or the time",
          "each query would compute other rows, so fill that table in Hive and name it with -i");
    }
  }
  setup.statements.push_back(before + bound + after);
  PlainCommand command{"spark"};
  command.Set("--sql", std::string(kAsHive) + Join(setup.statements, ";\n"));
  for (const std::string& source : setup.sources) command.Set("--source", source);
  if (const std::string uris = translation_.Property("hive.metastore.uris"); !uris.empty())
    command.Set("--spark-conf", "spark.hadoop.hive.metastore.uris=" + uris);
  return command;
}

Status HiveScript::PrintOnSpark(const std::string& query, const std::string& before) {
  HB_ASSIGN(PlainCommand command, OnSpark(query, before));
  if (!translation_.explains())
    PrintNote(StrFormat("{}\n", current_
                                    ->WithPosition(UnsupportedError(
                                        "only Spark can print or write out a query's rows."))
                                    .message()));
  command.reads_records = false;
  command.Set("--print");
  command.Set("--like", "hive");
  for (const char* option : {"--lenient", "--dry-run"}) {
    if (translation_.HasPlain(option)) command.Set(option);
  }
  translation_.Add(command);
  return {};
}

Status HiveScript::WriteDirectory(const Syntax& insertion, const std::string& query) {
  const bool local = insertion.Find("local") != nullptr;
  HB_ASSIGN(std::string path, translation_.PathOf(*insertion.ValueOf("directory"), local));
  path = Path(path).Resolved();
  output_directories_.emplace_back(path, current_);
  if (translation_.HasPlain("--dry-run"))
    return PrintOnSpark(StrFormat("SELECT * FROM ({}\n) LIMIT 0", query));
  const Syntax* layout = insertion.Find("layout");
  return PrintOnSpark(query,
                      StrFormat("INSERT OVERWRITE {}DIRECTORY {} {}\n", local ? "LOCAL " : "",
                                SqlString((Path(path).is_local() ? "file:" : "") + path),
                                layout == nullptr ? "" : layout->text));
}

// Records an INSERT into a table that is not in HBase, or a CREATE TABLE AS, as a temporary view.
// Nothing is written: each later query computes the rows that it needs.
Status HiveScript::Stage(HiveTable& table, const Syntax& statement, const std::string& query) {
  if (table.location || table.external) {
    return UnsupportedFeature(
        StrFormat("writing the files of {}, which is not in HBase", table.name),
        "run this statement in Hive; or, if only this script needs the rows, define the "
        "table without EXTERNAL and LOCATION");
  }
  HB_ASSIGN(HiveTable::Fill fill, FillFor(table, statement));
  reached_.clear();
  HB_ASSIGN(std::string rows, Bind(query, setup_));
  std::vector<std::string> given;
  for (const Syntax* name : statement.FindAll("name")) given.push_back(ToLower(name->Value()));
  const bool is_listed = !given.empty();
  std::vector<std::string> values;
  std::set<std::string> known;
  for (const std::vector<Type>* columns : {&table.columns, &table.partition_columns}) {
    for (const Type& column : *columns) {
      const bool is_fixed = fill.partition.contains(column.name);
      if (!is_listed && !is_fixed) given.push_back(column.name);
      const std::string value = is_fixed ? SqlString(fill.partition[column.name])
                                : std::ranges::contains(given, column.name) ? SqlName(column.name)
                                                                            : "NULL";
      values.push_back(
          CastForColumn(value, column, table.name, translation_.HasPlain("--lenient")) + " AS " +
          SqlName(column.name));
      known.insert(column.name);
    }
  }
  for (const std::string& name : given) {
    if (!known.contains(name)) return UsageError("{} has no column {}", table.name, Quote(name));
  }
  const Result<Flows> flows =
      IsUnrepeatable(query)
          ? UnsupportedError("{} is filled with random values or the time", table.name)
          : PlanFill(table, fill, given, query);
  if (flows.status().code() == Status::Code::kBadInput)
    return UsageError("{}", flows.status().message());
  fill.refusal = flows.status();
  if (flows.ok()) fill.flows = *flows;
  for (std::string& name : given) name = SqlName(name);
  if (!table.columns.empty()) {
    rows = StrFormat("SELECT {} FROM ({}) AS inserted({})", Join(values, ", "), rows,
                     Join(given, ", "));
  }
  fill.view = AddView(rows, setup_);
  if (!reached_.empty() || IsUnrepeatable(query)) unrepeatable_.insert(fill.view);
  table.Add(std::move(fill));
  unread_[table.name] = current_;
  return {};
}

// Returns the query with a WITH before it that defines each of the script's tables that it names.
// Spark looks for any other table in its metastore.
Result<std::string> HiveScript::Bind(const std::string& query, SparkSetup& setup) {
  const std::vector<QueryWord> words = WordsOfQuery(query);
  Mentions mentions;
  std::map<std::string, std::string> tables;  // By the name that the result gives them.
  std::string_view previous;
  std::string_view before_previous;
  for (const QueryWord& word : words) {
    mentions.words.insert(word.parts.begin(), word.parts.end());
    // A star means every column, except in count(*) and in a multiplication.
    const bool is_counted = previous == "(" && SameName(before_previous, "count");
    mentions.all |=
        IsAmong(word.text, "natural table") ||
        (word.text == "*" && IsAmong(previous, "select distinct all , . (") && !is_counted);
    before_previous = std::exchange(previous, word.text);
    if (word.names_table && word.parts.size() == 1)
      tables[word.parts[0]] = database_ + "." + word.parts[0];
  }
  std::string text;
  const char* copied = query.data();
  for (const QueryWord& word : words) {
    if (word.parts.size() < (word.names_table ? 2 : 3)) continue;
    const std::string name = word.parts[0] + "." + word.parts[1];
    if (!tables_.contains(name)) continue;
    std::string alias = word.parts[1];
    while (tables.emplace(alias, name).first->second != name) alias += '_';
    text.append(copied, word.text.data()).append(SqlName(alias));
    for (const std::string& part : std::span(word.parts).subspan(2)) text += "." + SqlName(part);
    copied = word.text.data() + word.text.size();
  }
  text.append(copied, query.data() + query.size());
  std::vector<std::string> definitions;
  for (const auto& [alias, name] : tables) {
    if (dropped_.contains(name) && !tables_.contains(name) &&
        !IsAmong(words.empty() ? "" : words[0].text, "with")) {
      return UsageError("the script has dropped {}", name);
    }
    if (!tables_.contains(name)) continue;
    HB_ASSIGN(const std::string rows, RowsOf(tables_[name], mentions, setup));
    definitions.push_back(StrFormat("{} AS ({})", SqlName(alias), rows));
  }
  if (definitions.empty()) return text + "\n";
  return StrFormat("WITH {}\nSELECT * FROM ({}\n)", Join(definitions, ",\n"), text);
}

// A query for the table's rows as they are now. As in an import, a column that is not used is not
// read, and so is not checked.
Result<std::string> HiveScript::RowsOf(HiveTable& table, const Mentions& mentions,
                                       SparkSetup& setup) {
  if (table.kind == HiveTable::Kind::kHBase) {
    reads_hbase_ = true;
    return UnsupportedFeature(
        StrFormat("any use of {}, a table in HBase, but INSERT and SELECT *", table.name),
        "export it with `hbulk scan -o FILE.parquet`, and query that");
  }
  if (table.kind == HiveTable::Kind::kView) return RowsOfView(table, setup);
  unread_.erase(table.name);
  std::vector<std::string> names;
  for (const Type& column : table.columns) {
    if (mentions.Has(column)) names.push_back(SqlName(column.name));
  }
  if (names.empty()) names.emplace_back(table.columns.empty() ? "*" : "1 AS hbulk_row");
  for (const Type& column : std::span(table.partition_columns)
                                .first(table.columns.empty() ? 0 : table.partition_columns.size()))
    names.push_back(SqlName(column.name));

  std::vector<HiveTable::Fill> fills = table.fills;
  HB_ASSIGN(const std::vector<std::string> own, OwnFiles(table));
  if (!own.empty() || fills.empty()) fills.insert(fills.begin(), {.paths = own});
  std::string rows;
  for (size_t i = 0; i < fills.size(); ++i) {
    const HiveTable::Fill& fill = fills[i];
    if (!fill.paths.empty()) HB_TRY(table.CheckProperties());
    if (unrepeatable_.contains(fill.view)) reached_.insert(fill.view);
    const std::string added =
        StrFormat("SELECT {} FROM {}", Join(names, ", "),
                  fill.view.empty() ? AddSource(table, fill, mentions, i, setup) : fill.view);
    if (table.OverwritesSome(fill, std::span(fills).first(i)))
      rows = WithoutPartitions(rows, added, table, fill);
    rows += (rows.empty() ? "" : " UNION ALL ") + added;
  }
  return rows;
}

Result<std::string> HiveScript::RowsOfView(HiveTable& view, SparkSetup& setup) {
  if (view.query.empty()) return UsageError("the view {} is defined by itself", view.name);
  const std::string query = std::exchange(view.query, "");
  const std::string database = std::exchange(database_, view.query_database);
  if (database != database_) setup.statements.push_back("USE " + SqlName(database_));
  HB_ASSIGN(const std::string bound, Bind(query, setup));
  std::vector<std::string> columns;
  for (const std::string& column : view.view_columns) columns.push_back(SqlName(column));
  const std::string name = AddView(
      columns.empty() ? bound
                      : StrFormat("SELECT * FROM ({}) AS named({})", bound, Join(columns, ", ")),
      setup);
  if (database != database_) setup.statements.push_back("USE " + SqlName(database));
  database_ = database;
  view.query = query;
  return "SELECT * FROM " + name;
}

// Returns the name of the view that the driver makes of the files; see _Sources in hbulk_spark.py.
// `number` distinguishes this fill from the table's other fills.
std::string HiveScript::AddSource(const HiveTable& table, const HiveTable::Fill& fill,
                                  const Mentions& mentions, size_t number, SparkSetup& setup) {
  const bool is_text = table.kind == HiveTable::Kind::kText;
  std::vector<std::string> fields;
  std::vector<std::string> columns;
  for (const Type& column : table.columns) {
    const Type type = is_text && !mentions.Has(column) ? Type() : column;
    fields.push_back(SqlName(column.name) + " " + type.ToString());
    columns.push_back(SqlName(column.name) + " " + SparkType(type));
  }
  nlohmann::json source = {{"view", StrFormat("hbulk_{}", ++view_count_)},
                           {"table", table.name},
                           {"fill", number},
                           {"columns", Join(columns, ", ")},
                           {"paths", fill.paths},
                           {"partition", nlohmann::json::array()}};
  for (const Type& column : table.partition_columns) {
    nlohmann::json value;
    if (fill.partition.contains(column.name)) value = fill.partition.at(column.name);
    source["partition"].push_back(nlohmann::json::array({column.name, SparkType(column), value}));
  }
  if (is_text) {
    PlainCommand reader;
    table.SetFileOptions(reader);
    std::erase_if(reader.options,
                  [](const auto& option) { return IsAmong(option.name, "--format --header"); });
    reader.Set("--fields", Join(fields, ", "));
    reader.Set("--skip-last-lines", table.Property("skip.footer.line.count", "0"));
    if (SameName(table.Property("serialization.last.column.takes.rest"), "true"))
      reader.Set("--last-takes-rest");
    const std::vector<std::string> words = reader.Words();
    source["text"] = std::vector(words.begin() + 1, words.end());
  } else if (table.kind == HiveTable::Kind::kColumnar) {
    source["format"] = table.format;
  } else {
    std::vector<std::string> properties;
    for (const auto& [key, value] : table.properties) {
      if (!key.starts_with("skip.") && (!IsIdleTableProperty(key, value) || key.ends_with("Char")))
        properties.push_back(SqlString(key) + "=" + SqlString(value));
    }
    source["serde"] =
        table.format + (properties.empty() ? "" : " TBLPROPERTIES (" + Join(properties, ",") + ")");
    source["header"] = ParseInteger<size_t>(table.Property("skip.header.line.count")).value_or(0);
  }
  setup.sources.push_back(source.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace));
  return source["view"];
}

std::string HiveScript::AddView(const std::string& query, SparkSetup& setup) {
  std::string name = StrFormat("hbulk_{}", ++view_count_);
  setup.statements.push_back(StrFormat("CREATE OR REPLACE TEMPORARY VIEW {} AS {}", name, query));
  return name;
}

}  // namespace hbulk
