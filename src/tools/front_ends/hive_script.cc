#include "hbulk/tools/front_ends/hive_script.h"

#include <numeric>

#include "hbulk/base/errors.h"
#include "hbulk/base/text.h"
#include "hbulk/jobs/table_settings.h"
#include "hbulk/tools/console.h"
#include "hbulk/tools/front_ends/projection.h"

namespace hbulk {
namespace {

// The type that, given the source's text, stores what Hive's cast would; if there is one.
std::optional<Type> TypeForCast(const Type& from, const Type& to) {
  using Kind = Type::Kind;
  const bool from_text = from.kind == Kind::kString;
  if (from.ToString() == to.ToString() ||
      (from_text && !to.is_collection() && to.kind != Kind::kBoolean && to.kind != Kind::kBinary))
    return to;
  if (to.kind == Kind::kString && (from.kind == Kind::kVarchar || from.kind >= Kind::kInteger) &&
      !from.is_collection())
    return from;
  if (from.kind == Kind::kInteger && to.kind >= Kind::kInteger && to.kind <= Kind::kDecimal)
    return to;
  if (!from.is_collection() || from.kind != to.kind || from.members.size() != to.members.size())
    return std::nullopt;
  Type cast = to;
  for (size_t i = 0; i < to.members.size(); ++i) {
    const std::optional<Type> member = TypeForCast(from.members[i], to.members[i]);
    if (!member) return std::nullopt;
    cast.members[i] = *member;
    cast.members[i].name = to.members[i].name;
  }
  return cast;
}

// The places of the columns that `list` names; all of them if it names none, or *.
std::optional<std::vector<size_t>> FindColumns(const HiveTable& table, const Syntax& list) {
  std::vector<std::string> names;
  for (const Syntax* name : list.FindAll("name")) names.push_back(ToLower(name->Value()));
  std::vector<size_t> places;
  for (const std::string& name : names.empty() ? std::vector<std::string>{"*"} : names) {
    const size_t before = places.size();
    for (size_t i = 0; i < table.columns.size(); ++i) {
      if (name == "*" || name == table.columns[i].name) places.push_back(i);
    }
    if (places.size() == before) return std::nullopt;
  }
  return places;
}

}  // namespace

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
      return Lacks(fmt::format("Hive's {} statement, as does Spark", *syntax.ValueOf("verb")),
                   "run it in Hive");
    }
    if (std::set<std::string_view>{"show", "desc", "describe", "explain"}.contains(verb)) {
      if (!needs_spark_ && !translation_.explains())
        PrintNote(fmt::format("Passed over {}, which changes nothing.\n", Quote(syntax.text)));
      return {};
    }
    HB_TRY(LeaveToSpark(syntax.text));
  } else if (!IsSecretProperty(syntax.text)) {
    session_.pending.push_back(syntax.text);
  }
  const std::string text = ToLower(syntax.text);
  if (!IsSecretProperty(text) &&
      (syntax.kind == "set" || syntax.kind == "use" || text.starts_with("add") ||
       (text.starts_with("create") && text.find("temporary") != std::string::npos))) {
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

Status HiveScript::Insert(const Syntax& insert, const Syntax& insertion) {
  const std::string with = insert.Find("with") == nullptr ? "" : insert.Find("with")->text + " ";
  const std::string from = insert.Find("from") == nullptr ? "" : insert.Find("from")->text + " ";
  const HiveTable* target = FindTable(insertion.Find("table"));
  if (target == nullptr || target->kind != HiveTable::Kind::kHBase)
    return LeaveToSpark(with + from + insertion.text);
  const std::optional<std::vector<size_t>> order = FindColumns(*target, insertion);
  if (!order) return UsageError("the list names a column that {} lacks", target->name);

  const std::string query = with + from + insertion.Find("query")->text;
  PlainCommand command{"import"};
  HB_ASSIGN(const bool direct,
            session_.on_spark ? false : ReadDirectly(query, *target, *order, command));
  if (!direct) {
    // The columns take the target's names, so that they match by position.
    std::vector<Type> fields;
    std::vector<std::string> names;
    for (const size_t column : *order)
      names.push_back("`" + fields.emplace_back(target->columns[column]).name + "`");
    HB_TRY(LeaveToSpark(
        fmt::format("SELECT * FROM ({}\n) AS inserted({})", query, Join(names, ", "))));
    command = {"spark", {}, {{"--sql", TakeSparkStatements()}}};
    Projection projection(fields);
    for (size_t i = 0; i < fields.size(); ++i)
      projection.Send(i, fields[i], target->entries[(*order)[i]]);
    HB_TRY(projection.AddTo(command));
  }
  HB_TRY(SetTarget(*target, command));
  if (order->size() < target->columns.size() && command.name != "build")
    command.Set("--add-families", Join(target->families, ","));
  translation_.Add(command);
  return {};
}

// Returns false if the query does more than pick columns of a text table.
Result<bool> HiveScript::ReadDirectly(const std::string& query, const HiveTable& target,
                                      std::span<const size_t> order, PlainCommand& command) {
  const Result<Syntax> selection = ParseColumnSelection({.text = query});
  const HiveTable* source = selection.ok() && selection->Find("limit") == nullptr
                                ? FindTable(selection->Find("table"))
                                : nullptr;
  if (source == nullptr || source->kind != HiveTable::Kind::kText) return false;
  const std::optional<std::vector<size_t>> picked = FindColumns(*source, *selection);
  for (const Syntax* name : picked ? std::vector<const Syntax*>() : selection->FindAll("name")) {
    const std::string word = ToLower(name->Value());
    const bool is_constant = word[0] <= '9' || word == "null" || word == "true" ||
                             word == "false" || word.starts_with("current_");
    if (!is_constant && std::ranges::count(source->columns, word, &Type::name) == 0) {
      return UsageError("{} has no column {}", source->name, Quote(word));
    }
  }
  if (!picked) return false;
  if (picked->size() != order.size()) {
    return UsageError("the query gives {}, but {} takes {}", CountOf(picked->size(), "column"),
                      target.name, order.size());
  }
  Projection projection(source->columns);
  for (size_t i = 0; i < order.size(); ++i) {
    const Type& from = source->columns[(*picked)[i]];
    const Type& to = target.columns[order[i]];
    const bool widens_as_text = from.kind == Type::Kind::kInteger && to.kind == from.kind &&
                                to.size > from.size && !target.entries[order[i]].ends_with("#b");
    const std::optional<Type> type = widens_as_text ? from : TypeForCast(from, to);
    if (!type || !projection.Send((*picked)[i], *type, target.entries[order[i]])) return false;
  }
  if (source->location || source->loaded.empty()) {
    const size_t dot = source->name.find('.');
    const std::string database =
        source->name.starts_with("default.") ? "" : source->name.substr(0, dot) + ".db/";
    const std::string warehouse =
        translation_.Property("hive.metastore.warehouse.dir", "/user/hive/warehouse");
    const Result<std::vector<std::string>> own = translation_.InputsAt(
        source->location.value_or(warehouse + "/" + database + source->name.substr(dot + 1)), false,
        !source->loaded.empty());
    if (own.ok()) command.operands = *own;
    if (source->loaded.empty() || own.status().code() != Status::Code::kBadInput)
      HB_TRY(own.status());
  }
  command.operands.insert(command.operands.end(), source->loaded.begin(), source->loaded.end());
  source->SetTextOptions(command);
  HB_TRY(projection.AddTo(command));
  // An order would decide between duplicates, and only input order can here.
  if (selection->Find("order") == nullptr) command.Set("--duplicates", "last");
  return true;
}

Status HiveScript::SetTarget(const HiveTable& target, PlainCommand& command) {
  target.SetStorageOptions(command);
  session_.unfilled.erase(target.hbase_name);
  const auto setting = [&](const std::string& key) {
    return target.Property(key, translation_.Property(key));
  };
  if (const std::string timestamp = setting("hbase.put.timestamp");
      !timestamp.empty() && timestamp[0] != '-') {
    command.Set("--timestamp", timestamp);
    std::string& columns =
        *std::ranges::find(command.options, "--columns", &PlainCommand::Option::name)->value;
    if (const size_t at = ("," + columns + ",").find(",:timestamp,"); at != std::string::npos)
      columns.replace(at, 10, "-");
  }
  if (!SameName(setting("hive.hbase.generatehfiles"), "true")) {
    command.Set("--table", target.hbase_name);
    command.Set("--create");
    return {};
  }
  std::string path = setting("hfile.family.path");
  path.erase(path.find_last_not_of('/') + 1);
  if (target.families.size() != 1 || !path.ends_with("/" + target.families[0])) {
    return UsageError(
        "with hive.hbase.generatehfiles, hfile.family.path must end in the table's one family");
  }
  HB_ASSIGN(const std::string directory, translation_.PathOf(path.substr(0, path.rfind('/'))));
  if (command.name == "import") command.name = "build";
  command.Set("--output", directory);
  return {};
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
  if (table->Property("hbase.columns.mapping").find(".*") != std::string::npos) {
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
          fmt::format("any use of {}, a table in HBase, but INSERT and SELECT *", table->name),
          "export it with `hbulk scan --format csv`, and query that");
    }
    previous = word;
  }
  needs_spark_ = true;
  if (!session_.on_spark) return UnsupportedError("this needs Spark");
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
  return name.find('.') == std::string::npos ? session_.database + "." + name : name;
}

HiveTable* HiveScript::FindTable(const Syntax* table) {
  const auto found =
      table == nullptr ? session_.tables.end() : session_.tables.find(FullName(*table));
  return found == session_.tables.end() ? nullptr : &found->second;
}

}  // namespace hbulk
