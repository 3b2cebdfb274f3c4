#include "hbulk/tools/front_ends/hive_script.h"

#include "hbulk/base/errors.h"
#include "hbulk/base/text.h"
#include "hbulk/jobs/table_settings.h"
#include "hbulk/tools/console.h"
#include "hbulk/tools/front_ends/projection.h"

namespace hbulk {

Status HiveScript::Add(const Syntax& source, const std::string& name, bool defines_only) {
  const auto look_up = [&](const std::string& variable) -> std::optional<std::string> {
    const char* inherited =
        variable.starts_with("env:") ? std::getenv(variable.c_str() + 4) : nullptr;
    if (inherited != nullptr) return inherited;
    const std::string key = variable.starts_with("hiveconf:") ? variable.substr(9) : variable;
    for (const std::string& full : {"hivevar:" + variable, key}) {
      if (variables_.contains(full)) return variables_[full];
      if (translation_.properties.contains(full)) return translation_.Property(full);
    }
    return std::nullopt;
  };
  HB_ASSIGN(Syntax script, SplitHiveStatements(source).Within(name));
  for (Syntax& text : script.children) {
    text.text = Substitute(text.text, false, look_up);
    HB_ASSIGN(const Syntax parsed, ParseHiveStatement(text).Within(name));
    if (parsed.children[0].kind == "quit") break;
    const Syntax& statement =
        statements_.emplace_back(Statement{parsed.children[0], name, defines_only}).syntax;
    if (statement.kind == "set" && statement.Find("value") != nullptr) {
      variables_[std::string(Trim(statement.Find("key")->text))] = statement.Find("value")->text;
    }
  }
  return {};
}

Status HiveScript::Translate() {
  const Translation untouched = translation_;
  Status status = TranslateAll();
  if (!needs_spark_) return status;
  if (!translation_.explains()) PrintNote(StrFormat("{}\n", status.message()));
  translation_ = untouched;
  session_ = {.on_spark = true};
  return TranslateAll();
}

Status HiveScript::TranslateAll() {
  for (const Statement& statement : statements_) {
    HB_TRY(statement.syntax.Blame(Run(statement)).Within(statement.script));
  }
  if (session_.on_spark && session_.has_pending_work) {
    translation_.Add({"spark", {}, {{"--sql", TakeSparkStatements()}, {"--print"}}, false});
  }
  CreateUnfilledTables();
  return {};
}

void HiveScript::CreateUnfilledTables() {
  for (const auto& [name, table] : std::exchange(session_.unfilled, {})) {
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
  if (syntax.kind == "load") return Load(syntax);
  if (syntax.kind == "drop") return Drop(syntax);
  if (syntax.kind == "query") return Select(syntax);
  for (const Syntax* insertion : syntax.FindAll("insertion")) HB_TRY(Insert(syntax, *insertion));
  if (syntax.kind == "insert") return {};

  if (syntax.kind == "use") session_.database = ToLower(*syntax.ValueOf("name"));
  if (syntax.kind == "set" && syntax.Find("value") != nullptr) {
    translation_.properties[std::string(Trim(syntax.Find("key")->text))] =
        Trim(syntax.Find("value")->text);
  }
  if (syntax.kind == "other") {
    const std::string verb = ToLower(*syntax.ValueOf("verb"));
    if (std::set<std::string_view>{"export", "import", "update", "delete", "merge", "grant",
                                   "revoke", "dfs", "source", "!"}
            .contains(verb)) {
      return Lacks(StrFormat("Hive's {} statement, as does Spark", *syntax.ValueOf("verb")),
                   "run it in Hive");
    }
    if (std::set<std::string_view>{"show", "desc", "describe", "explain"}.contains(verb)) {
      if (!needs_spark_ && !translation_.explains())
        PrintNote(StrFormat("Passed over {}, which changes nothing.\n", Quote(syntax.text)));
      return {};
    }
    HB_TRY(LeaveToSpark(syntax.text));
  } else if (!IsSecretProperty(syntax.text)) {
    session_.pending.push_back(syntax.text);
  }
  const std::string text = ToLower(syntax.text);
  if (!IsSecretProperty(text) &&
      (syntax.kind == "set" || syntax.kind == "use" || text.starts_with("add") ||
       (text.starts_with("create") && text.contains("temporary")))) {
    session_.settings.push_back(syntax.text);
  }
  return {};
}

Status HiveScript::Create(const Syntax& create, bool defines_only) {
  const std::string name = FullName(*create.Find("table"));
  if (session_.tables.contains(name)) {
    return create.Find("unless") != nullptr ? Status()
                                            : UsageError("the table {} is defined twice", name);
  }
  HB_ASSIGN(const HiveTable table, HiveTable::Define(name, create));
  if (table.kind == HiveTable::Kind::kOther && table.columns.empty())
    HB_TRY(LeaveToSpark(create.text));
  session_.tables[name] = table;
  if (table.kind != HiveTable::Kind::kHBase) {
    std::string text = create.text;
    const Syntax& where = *create.Find("table");
    if (defines_only && create.Find("unless") == nullptr) {
      text.insert(text.find(where.text, ToLower(text).find("table") + 5), "IF NOT EXISTS ");
    }
    if (table.kind == HiveTable::Kind::kText || !table.columns.empty())
      session_.pending.push_back(text);
    return {};
  }
  if (!defines_only && !table.external) session_.unfilled[table.hbase_name] = table;
  if (!session_.dropped.contains(name) || table.external || translation_.explains()) return {};
  HB_ASSIGN(const ClusterOptions cluster, translation_.cluster());
  HB_ASSIGN(const std::optional<TableDescriptor> earlier,
            hbulk::FindTable(Cluster(cluster), table.hbase_name, true));
  return earlier ? Lacks("DROP TABLE for " + table.hbase_name,
                         "it never removes data, so drop the table in HBase's shell")
                 : Status();
}

Status HiveScript::Load(const Syntax& load) {
  HiveTable* table = FindTable(load.Find("table"));
  if (table != nullptr && table->kind == HiveTable::Kind::kHBase) {
    return UsageError(
        "LOAD DATA cannot fill a table in HBase; load a text table, and INSERT from that");
  }
  if (session_.on_spark || table == nullptr || table->kind != HiveTable::Kind::kText)
    return LeaveToSpark(load.text);
  if (load.Find("overwrite") != nullptr) {
    table->location.reset();
    table->loaded.clear();
  }
  HB_ASSIGN(const std::vector<std::string> paths,
            translation_.InputsAt(*load.ValueOf("path"), load.Find("local") != nullptr));
  table->loaded.insert(table->loaded.end(), paths.begin(), paths.end());
  return {};
}

Status HiveScript::Drop(const Syntax& drop) {
  const std::string name = FullName(*drop.Find("table"));
  const auto entry = session_.tables.extract(name);
  if (entry && entry.mapped().kind == HiveTable::Kind::kHBase) {
    return entry.mapped().external
               ? Status()
               : Lacks("DROP TABLE for a table in HBase",
                       "it never removes data, so drop the table in HBase's shell");
  }
  session_.dropped.insert(name);
  return session_.on_spark ? LeaveToSpark(drop.text) : Status();
}

Status HiveScript::Select(const Syntax& query) {
  const Result<Syntax> selection = ParseColumnSelection(query);
  const HiveTable* table = selection.ok() ? FindTable(selection->Find("table")) : nullptr;
  if (table == nullptr || table->kind != HiveTable::Kind::kHBase ||
      selection->FindAll("name").size() != 1 || selection->ValueOf("name") != "*" ||
      selection->Find("order") != nullptr) {
    HB_TRY(LeaveToSpark(query.text));
    translation_.Add({"spark", {}, {{"--sql", TakeSparkStatements()}, {"--print"}}, false});
    return {};
  }
  if (translation_.HasPlain("--dry-run")) return {};
  CreateUnfilledTables();
  if (table->Property("hbase.columns.mapping").contains(".*")) {
    return Lacks("reading through a pattern like cf:pre.*", "map the whole family, as cf:");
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

Status HiveScript::LeaveToSpark(const std::string& statement) {
  std::string spaced = ToLower(statement);
  std::ranges::replace_if(
      spaced, [](char c) { return c <= ' ' || c == '(' || c == ')' || c == '`' || c == ','; }, ' ');
  std::string_view previous;
  for (const std::string_view word : Split(spaced, ' ')) {
    if (word.empty()) continue;
    const Syntax name{.text = std::string(word)};
    const HiveTable* table = FindTable(&name);
    if (table != nullptr && table->kind == HiveTable::Kind::kHBase &&
        (previous == "from" || previous == "join" || previous == "table")) {
      return Lacks(
          StrFormat("any use of {}, a table in HBase, but INSERT and SELECT *", table->name),
          "export it with `hbulk scan --format csv`, and query that");
    }
    previous = word;
  }
  needs_spark_ = true;
  if (!session_.on_spark)
    return UnsupportedError(
        "this does more than pick columns of a plain text table, so it goes to Spark");
  session_.pending.push_back(statement);
  session_.has_pending_work = true;
  return {};
}

std::string HiveScript::TakeSparkStatements() {
  session_.has_pending_work = false;
  return Join(std::exchange(session_.pending, session_.settings), ";\n");
}

std::string HiveScript::FullName(const Syntax& table) const {
  std::string name = ToLower(table.text);
  std::erase(name, '`');
  return !name.contains('.') ? session_.database + "." + name : name;
}

HiveTable* HiveScript::FindTable(const Syntax* table) {
  const auto found =
      table == nullptr ? session_.tables.end() : session_.tables.find(FullName(*table));
  return found == session_.tables.end() ? nullptr : &found->second;
}

}  // namespace hbulk
