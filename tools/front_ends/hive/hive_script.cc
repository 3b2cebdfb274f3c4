#include "tools/front_ends/hive/hive_script.h"

#include <ranges>
#include "base/errors.h"
#include "base/local_file.h"
#include "base/text.h"
#include "hbase/find_table.h"
#include "store/table/table_settings.h"
#include "tools/commands.h"
#include "tools/console.h"
#include "tools/front_ends/projection.h"
#include "tools/front_ends/settings.h"

namespace hbulk {
namespace {

// `SET hiveconf:a=1` and `SET a=1` set one property.
std::string KeyOfSet(const Syntax& set) {
  constexpr std::string_view kPrefix = "hiveconf:";
  const std::string_view key = Trim(set.Find("key")->text);
  return std::string(key.starts_with(kPrefix) ? key.substr(kPrefix.size()) : key);
}

Status DropNeedsOption(const std::string& table) {
  return UsageError(
      "DROP TABLE would remove the table {} from HBase, with all of its rows; give --allow-drop to "
      "let it, or leave the statement out to add to those rows",
      table);
}

}  // namespace

Status HiveScript::Add(const Syntax& source, const std::string& name, bool defines_only) {
  const auto look_up = [&](const std::string& variable) -> std::optional<std::string> {
    const char* inherited =
        variable.starts_with("env:") ? std::getenv(variable.c_str() + 4) : nullptr;
    if (inherited != nullptr) return inherited;
    const std::string key = variable.starts_with("hiveconf:") ? variable.substr(9) : variable;
    used_variables_.insert(key);
    for (const std::string& full : {"hivevar:" + variable, key}) {
      if (variables_.contains(full)) return variables_[full];
      if (translation_.properties.contains(full)) return translation_.Property(full);
    }
    return std::nullopt;
  };
  if (has_quit_) return {};
  HB_ASSIGN(Syntax script, SplitHiveStatements(source).Within(name));
  for (Syntax& text : script.children) {
    text.text = Substitute(text.text, false, look_up);
    HB_ASSIGN(const Syntax parsed, ParseHiveStatement(text).Within(name));
    has_quit_ = parsed.children[0].kind == "quit";
    if (has_quit_) break;
    const Syntax& statement =
        statements_.emplace_back(Statement{parsed.children[0], name, defines_only}).syntax;
    if (statement.kind == "set" && statement.Find("value") != nullptr) {
      variables_[KeyOfSet(statement)] = statement.Find("value")->text;
    }
  }
  if (!name.starts_with('-')) inputs_.push_back(name);
  return {};
}

Status HiveScript::Translate() {
  for (const auto& [key, value] : translation_.properties) HB_TRY(CheckSetting(key, value));
  for (const Statement& statement : statements_) {
    current_ = &statement;
    HB_TRY(statement.WithPosition(Run(statement)));
  }
  CreateUnfilledTables();
  return CheckOutputs();
}

// A script may keep its own variables among Hive's settings.
Status HiveScript::CheckSetting(const std::string& key, const std::string& value) const {
  const bool is_variable =
      key.starts_with("hivevar:") || !key.contains('.') || used_variables_.contains(key);
  return is_variable ? Status() : CheckProperty(key, value);
}

Status HiveScript::CheckOutputs() const {
  for (const auto& [name, statement] : unread_) {
    return statement->WithPosition(UnsupportedFeature(
        StrFormat("a lasting table outside HBase, and no later query reads {}", name),
        "run this statement in Hive, or leave it out"));
  }
  for (const auto& [directory, statement] : output_directories_) {
    std::vector<std::string> inputs = inputs_;
    for (const auto& [name, table] : tables_) {
      HB_ASSIGN(const std::string own, DirectoryOf(table));
      if (table.location) inputs.push_back(own);
    }
    if (Path(".").IsWithin(directory)) inputs = {"."};
    for (const std::string& input : inputs) {
      if (!Path(input).IsWithin(directory) && !Path(directory).IsWithin(input)) continue;
      return statement->WithPosition(
          UsageError("overwriting {} would change {}, which is an input; name another directory",
                     directory, input == "." ? "the current directory" : input));
    }
  }
  return {};
}

void HiveScript::CreateUnfilledTables() {
  for (const auto& [name, table] : std::exchange(unfilled_, {})) {
    if (translation_.HasPlain("--dry-run")) break;
    translation_.Add({.name = "splits",
                      .options = {{"--table", name},
                                  {"--create"},
                                  {"--family", Join(table.families, ",")},
                                  {"--regions", "1"},
                                  {"--algorithm", "hex"}},
                      .reads_records = false,
                      .may_exist = true});
  }
}

Status HiveScript::Run(const Statement& statement) {
  const Syntax& syntax = statement.syntax;
  if (syntax.kind == "create") return Create(syntax, statement.defines_only);
  if (syntax.kind == "view") return CreateView(syntax);
  if (syntax.kind == "alter") return Alter(syntax);
  if (syntax.kind == "load") return Load(syntax);
  if (syntax.kind == "drop") return Drop(syntax);
  if (syntax.kind == "query") return Select(syntax);
  if (syntax.kind == "set") return Set(syntax);
  if (syntax.kind == "other" && CopiesRangeKeys(syntax)) {
    PassOver(syntax, "hbulk sorts the rows itself");
  } else if (syntax.kind == "other") {
    return UnsupportedFeature("the statement " + Quote(syntax.text),
                              "run it in Hive, or leave it out");
  }
  for (const Syntax* insertion : syntax.FindAll("insertion")) HB_TRY(Insert(syntax, *insertion));
  if (syntax.kind == "use") {
    database_ = ToLower(*syntax.ValueOf("name"));
    setup_.statements.push_back("USE `" + database_ + "`");
  }
  if (syntax.kind == "setup") setup_.statements.push_back(syntax.text);
  if (syntax.kind == "idle") PassOver(syntax, "it changes no rows");
  return {};
}

void HiveScript::PassOver(const Syntax& statement, std::string_view reason) const {
  if (!translation_.explains())
    PrintNote(StrFormat("Passed over {}, since {}.\n", Quote(statement.text), reason));
}

// Hive's bulk recipe copies its split keys to where its partitioner looks for them.
bool HiveScript::CopiesRangeKeys(const Syntax& statement) const {
  return std::ranges::any_of(tables_ | std::views::values, [&](const HiveTable& table) {
    return table.holds_range_keys && table.location &&
           statement.text.starts_with("dfs -cp " + *table.location);
  });
}

Status HiveScript::Set(const Syntax& set) {
  if (set.Find("value") == nullptr) return {};
  const std::string key = KeyOfSet(set);
  const std::string value(Trim(set.Find("value")->text));
  HB_TRY(CheckSetting(key, value));
  translation_.properties[key] = value;
  const auto starts = [&](std::string_view prefix) { return key.starts_with(prefix); };
  // Spark fixes its other settings when it starts.
  constexpr std::string_view kForSpark =
      "spark.sql. fs. dfs. mapreduce.input. mapreduce.output. hive.exec.compress.";
  if (std::ranges::any_of(Split(kForSpark, ' '), starts) && !IsSecretProperty(key))
    setup_.statements.push_back(StrFormat("SET {}={}", key, value));
  return {};
}

Status HiveScript::Create(const Syntax& create, bool defines_only) {
  const std::string name = FullName(*create.Find("table"));
  if (tables_.contains(name)) {
    return create.Find("unless") != nullptr ? Status()
                                            : UsageError("the table {} is defined twice", name);
  }
  HB_ASSIGN(HiveTable table, HiveTable::Define(name, create));
  if (const Syntax* like = create.Find("like")) {
    const HiveTable* model = FindTable(like->Find("table"));
    if (model == nullptr || model->kind > HiveTable::Kind::kSerde || model->columns.empty())
      return UnsupportedFeature(Quote(like->text), "list the table's columns");
    std::tie(table.columns, table.partition_columns) =
        std::tie(model->columns, model->partition_columns);
    // Hive copies the SerDe's settings, but not TBLPROPERTIES such as skip.header.line.count.
    for (const auto& property : model->properties) {
      if (!property.first.starts_with("skip.")) table.properties.insert(property);
    }
    if (create.Find("format") == nullptr)
      std::tie(table.kind, table.format) = std::tie(model->kind, model->format);
  }
  table.existed = defines_only;
  table.finds_partitions = defines_only;
  if (const Syntax* query = create.Find("query")) {
    HB_TRY(Stage(table, create, query->text));
    table.has_own_files = false;
  } else if (table.columns.empty() && table.kind != HiveTable::Kind::kSerde) {
    return UsageError("the table {} has no columns; list them", name);
  }
  tables_[name] = table;
  if (table.kind != HiveTable::Kind::kHBase || table.writes_hfiles) return {};
  // An earlier run of the script has made the table that its DROP TABLE means.
  if (dropped_.erase(name) > 0 && table.OwnsItsData()) HB_TRY(DropInHBase(table.hbase_name));
  if (!defines_only && !table.external) unfilled_[table.hbase_name] = table;
  return {};
}

Status HiveScript::DropInHBase(const std::string& name) {
  HB_ASSIGN(const ClusterOptions options, translation_.cluster());
  if (!translation_.Last("--allow-drop")) {
    if (translation_.explains()) return {};
    HB_ASSIGN(const auto existing, hbulk::FindTable(Cluster(options), name, true));
    return existing ? DropNeedsOption(name) : Status();
  }
  unfilled_.erase(name);
  HB_ASSIGN(const TableName table, TableName::Parse(name));
  const auto drop = [=, is_dry = translation_.HasPlain("--dry-run")]() -> Status {
    const Cluster cluster(options);
    HB_ASSIGN(const auto existing, hbulk::FindTable(cluster, name, true));
    if (!existing) return {};
    HB_ASSIGN(Catalog* const catalog, cluster.catalog());
    if (!is_dry) HB_TRY(catalog->Drop(table));
    PrintNote(StrFormat("{} the table {}.\n", is_dry ? "Would drop" : "Dropped", name));
    return {};
  };
  translation_.Add({.name = StrFormat("Drop the table {}, if it exists.", name), .action = drop});
  return {};
}

Status HiveScript::CreateView(const Syntax& view) {
  const std::string name = FullName(*view.Find("table"));
  if (tables_.contains(name) &&
      (view.Find("replace") == nullptr || tables_[name].kind != HiveTable::Kind::kView)) {
    return view.Find("unless") != nullptr ? Status() : UsageError("{} is defined twice", name);
  }
  std::vector<std::string> names;
  for (const Syntax* column : view.FindAll("name")) names.push_back(ToLower(column->Value()));
  const std::string& query = view.Find("query")->text;
  tables_[name] = {.kind = HiveTable::Kind::kView,
                   .name = name,
                   .query = query,
                   .query_database = database_,
                   .view_columns = names};
  return {};
}

Status HiveScript::Alter(const Syntax& alter) {
  HB_ASSIGN(HiveTable* const table, TableOfFiles(alter));
  table->SetProperties(alter);
  if (alter.Find("recover") != nullptr) table->finds_partitions = true;
  if (alter.Find("truncate") != nullptr) {
    table->has_own_files = false;
    table->fills.clear();
  }
  if (alter.Find("location") != nullptr) {
    if (!table->fills.empty() || !table->partition_columns.empty())
      return UnsupportedFeature("SET LOCATION for this table",
                                "give the LOCATION where the table is defined");
    table->location = alter.ValueOf("location");
    table->has_own_files = true;
  }
  for (const Syntax* partition : alter.FindAll("partition")) {
    HB_ASSIGN(HiveTable::Fill fill, FillFor(*table, *partition));
    if (fill.partition.size() != table->partition_columns.size())
      return UsageError("give a value for each of {}'s partition columns", table->name);
    if (std::ranges::contains(table->fills, fill.partition, &HiveTable::Fill::partition)) continue;
    HB_ASSIGN(const std::string own, DirectoryOf(*table));
    std::string folder;
    for (const Type& column : table->partition_columns)
      folder += "/" + column.name + "=" + fill.partition[column.name];
    const std::optional<std::string> location = partition->ValueOf("location");
    const bool is_whole = location && (location->starts_with('/') || location->contains(":/"));
    const std::string base = Path(own).is_local() ? LocalFiles().UriOf(own).text() : own;
    const Result<std::vector<std::string>> paths = translation_.InputsAt(
        is_whole ? *location : base + (location ? "/" + *location : folder), false, !location);
    // A partition may be added before it has any files.
    if (!location && paths.status().code() == Status::Code::kBadInput) continue;
    HB_ASSIGN(fill.paths, paths);
    inputs_.insert(inputs_.end(), fill.paths.begin(), fill.paths.end());
    // The folder may also be found below the table's directory, and must not be read twice.
    fill.overwrites = true;
    table->Add(std::move(fill));
  }
  return {};
}

Status HiveScript::Load(const Syntax& load) {
  if (const HiveTable* table = FindTable(load.Find("table"));
      table != nullptr && table->kind == HiveTable::Kind::kHBase) {
    return UsageError(
        "LOAD DATA cannot fill a table in HBase; load a text table, and INSERT from that");
  }
  HB_ASSIGN(HiveTable* const table, TableOfFiles(load));
  HB_ASSIGN(HiveTable::Fill fill, FillFor(*table, load));
  if (fill.partition.size() != table->partition_columns.size())
    return UsageError("give a value for each of {}'s partition columns", table->name);
  HB_ASSIGN(fill.paths,
            translation_.InputsAt(*load.ValueOf("path"), load.Find("local") != nullptr));
  inputs_.insert(inputs_.end(), fill.paths.begin(), fill.paths.end());
  table->Add(std::move(fill));
  return {};
}

Status HiveScript::Drop(const Syntax& drop) {
  const std::string name = FullName(*drop.Find("table"));
  const auto entry = tables_.extract(name);
  if (entry && entry.mapped().kind == HiveTable::Kind::kHBase) {
    const HiveTable& table = entry.mapped();
    if (!table.OwnsItsData() || table.writes_hfiles) return {};
    return translation_.Last("--allow-drop") ? DropInHBase(table.hbase_name)
                                             : DropNeedsOption(table.hbase_name);
  }
  if (entry && entry.mapped().location) {
    HB_ASSIGN(inputs_.emplace_back(), DirectoryOf(entry.mapped()));
  }
  dropped_.insert(name);
  unread_.erase(name);
  return {};
}

Result<std::string> HiveScript::DirectoryOf(const HiveTable& table) const {
  const size_t dot = table.name.find('.');
  const std::string database =
      table.name.starts_with("default.") ? "" : table.name.substr(0, dot) + ".db/";
  const std::string warehouse =
      translation_.Property("hive.metastore.warehouse.dir", "/user/hive/warehouse");
  return translation_.PathOf(
      table.location.value_or(warehouse + "/" + database + table.name.substr(dot + 1)));
}

// Returns the paths of the files in the table's own directory. The directory may be missing if the
// script has added other rows to the table.
Result<std::vector<std::string>> HiveScript::OwnFiles(const HiveTable& table) {
  const bool has_others = !table.fills.empty();
  const bool is_partitioned = !table.partition_columns.empty();
  if (!table.has_own_files || (has_others && !table.location && !table.existed) ||
      (has_others && is_partitioned && !table.finds_partitions)) {
    return std::vector<std::string>();
  }
  if (is_partitioned && !table.finds_partitions) {
    return UsageError(
        "{0} has no partitions, so it has no rows; to take them from its folders, write `MSCK "
        "REPAIR TABLE {0};` before this statement",
        table.name);
  }
  HB_ASSIGN(const std::string directory, DirectoryOf(table));
  Result<std::vector<std::string>> own =
      translation_.InputsAt(directory, Path(directory).is_local(), has_others);
  if (has_others && own.status().code() == Status::Code::kBadInput)
    return std::vector<std::string>();
  if (own.ok()) inputs_.insert(inputs_.end(), own->begin(), own->end());
  return own;
}

// The table that a statement changes, which the script must have defined outside HBase.
Result<HiveTable*> HiveScript::TableOfFiles(const Syntax& statement) {
  HiveTable* table = FindTable(statement.Find("table"));
  if (table == nullptr) {
    return UsageError(
        "the script does not define {}, and hbulk changes no table in a metastore; put what `SHOW "
        "CREATE TABLE` prints for it in a file, and name that with -i",
        FullName(*statement.Find("table")));
  }
  if (table->kind <= HiveTable::Kind::kSerde) return table;
  return UnsupportedFeature(
      StrFormat("this statement for {}, which is not a table of files", table->name),
      "run it in Hive, or leave it out");
}

// Returns a Fill that has the statement's PARTITION and OVERWRITE, but no rows yet.
Result<HiveTable::Fill> HiveScript::FillFor(const HiveTable& table, const Syntax& statement) {
  HiveTable::Fill fill{.overwrites = statement.Find("overwrite") != nullptr};
  for (const Syntax* key : statement.FindAll("key")) {
    const std::string name = ToLower(*key->ValueOf("name"));
    if (!std::ranges::contains(table.partition_columns, name, &Type::name))
      return UsageError("{} is not partitioned by {}", table.name, Quote(name));
    if (key->Find("value") != nullptr) fill.partition[name] = *key->ValueOf("value");
  }
  return fill;
}

Status HiveScript::Select(const Syntax& query) {
  const Result<Syntax> selection = ParseColumnSelection(query);
  const HiveTable* table = selection.ok() ? FindTable(selection->Find("table")) : nullptr;
  if (table == nullptr || table->kind != HiveTable::Kind::kHBase || table->writes_hfiles ||
      selection->FindAll("name").size() != 1 || selection->ValueOf("name") != "*" ||
      selection->Find("order") != nullptr) {
    return ShowOrPassOver(query);
  }
  if (translation_.HasPlain("--dry-run")) return {};
  CreateUnfilledTables();
  if (table->Property("hbase.columns.mapping").contains(".*")) {
    return UnsupportedFeature("reading through a pattern like cf:pre.*",
                              "map the whole family, as cf:");
  }
  PlainCommand command{
      "scan", {}, {{"--table", table->hbase_name}, {"--null", "NULL"}, {"--lenient"}}, false};
  Projection projection(table->columns);
  for (size_t i = 0; i < table->columns.size(); ++i)
    projection.Send(i, table->columns[i], table->entries[i]);
  HB_TRY(projection.AddTo(command));
  table->SetStorageOptions(command);
  if (const std::optional<std::string> limit = selection->ValueOf("limit"))
    command.Set("--limit", limit);
  if (SameName(translation_.Property("hive.cli.print.header"), "true")) command.Set("--header");
  translation_.Add(command);
  return {};
}

// A look at some rows must not keep a script that loads from running.
Status HiveScript::ShowOrPassOver(const Syntax& query) {
  const auto inserts = [](const Statement& one) { return one.syntax.kind == "insert"; };
  const auto defines_target = [](const Statement& one) {
    return one.syntax.Find("handler") != nullptr ||
           one.syntax.ValueOf("output").value_or("").ends_with("HiveHFileOutputFormat");
  };
  const bool loads =
      std::ranges::any_of(statements_, inserts) && std::ranges::any_of(statements_, defines_target);
  if (loads && !IsSparkInstalled()) {
    PassOver(query, "it changes no rows and only Spark could answer it");
    return {};
  }
  const Status status = PrintOnSpark(query.text);
  if (!loads || !reads_hbase_) return status;
  reads_hbase_ = false;
  PassOver(query, "it changes no rows and `hbulk scan` is the way to read HBase");
  return {};
}

std::string HiveScript::FullName(const Syntax& table) const {
  std::string name = ToLower(table.text);
  std::erase(name, '`');
  return !name.contains('.') ? database_ + "." + name : name;
}

HiveTable* HiveScript::FindTable(const Syntax* table) {
  const auto found = table == nullptr ? tables_.end() : tables_.find(FullName(*table));
  return found == tables_.end() ? nullptr : &found->second;
}

}  // namespace hbulk
