// The part of HiveScript that turns an INSERT into an import.
#include "base/errors.h"
#include "base/text.h"
#include "hbase/find_table.h"
#include "tools/console.h"
#include "tools/front_ends/hive/hive_script.h"
#include "tools/front_ends/projection.h"

namespace hbulk {
namespace {

// Returns a type with which hbulk, reading the source's text, stores what Hive's cast from `from`
// to `to` would. Returns nothing if there is no such type.
std::optional<Type> TypeForCast(const Type& from, const Type& to) {
  using Kind = Type::Kind;
  const bool from_text = from.kind == Kind::kString;
  if (from.ToString() == to.ToString() ||
      (from_text && !to.is_collection() && to.kind != Kind::kBoolean && to.kind != Kind::kBinary))
    return to;
  if (to.kind == Kind::kString && (from.kind == Kind::kVarchar || from.kind >= Kind::kInteger) &&
      !from.is_collection())
    return from;
  if (from.kind == Kind::kInteger && to.kind >= Kind::kInteger && to.kind <= Kind::kDecimal) {
    Type cast = to;
    cast.read_size = from.size;
    return cast;
  }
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

// Returns the indexes of the columns that `list` names, or nothing if a name is unknown. An empty
// list, or *, means all columns.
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

// Returns an import that needs no expressions, if the flow only picks fields and --schema can say
// how each is cast.
std::optional<PlainCommand> ImportOfPickedFields(const Flow& flow, std::span<const Type> columns,
                                                 std::span<const std::string> entries) {
  const std::optional<std::vector<size_t>> picked = flow.PickedInputs();
  if (!picked || picked->size() != columns.size() || flow.command.operands.empty())
    return std::nullopt;
  Projection projection(flow.inputs);
  for (size_t i = 0; i < columns.size(); ++i) {
    const Type& from = flow.inputs[(*picked)[i]];
    const Type& to = columns[i];
    const bool widens_as_text = from.kind == Type::Kind::kInteger && to.kind == from.kind &&
                                to.size > from.size && !entries[i].ends_with("#b");
    const std::optional<Type> type = widens_as_text ? from : TypeForCast(from, to);
    if (!type || !projection.Send((*picked)[i], *type, entries[i])) return std::nullopt;
  }
  PlainCommand command = flow.command;
  return projection.AddTo(command).ok() ? std::optional(command) : std::nullopt;
}

}  // namespace

Status HiveScript::Insert(const Syntax& insert, const Syntax& insertion) {
  const std::string with = insert.Find("with") == nullptr ? "" : insert.Find("with")->text + " ";
  const std::string from = insert.Find("from") == nullptr ? "" : insert.Find("from")->text + " ";
  const std::string query = with + from + insertion.Find("query")->text;
  if (insertion.Find("directory") != nullptr) return WriteDirectory(insertion, query);
  HiveTable* const target = FindTable(insertion.Find("table"));
  if (target != nullptr && target->holds_range_keys) {
    PassOver(insertion, "hbulk sorts the rows itself");
    return {};
  }
  if (target == nullptr || target->kind != HiveTable::Kind::kHBase) {
    if (insertion.Find("unless") != nullptr)
      return UnsupportedFeature("IF NOT EXISTS in an INSERT", "leave it out");
    HB_ASSIGN(HiveTable* const table, TableOfFiles(insertion));
    return Stage(*table, insertion, query);
  }
  const std::optional<std::vector<size_t>> order = FindColumns(*target, insertion);
  if (!order) return UsageError("the list names a column that {} lacks", target->name);

  if (target->writes_hfiles) {
    const std::string path = SettingOf(*target, "hfile.family.path");
    if (path.empty())
      return UsageError("set hfile.family.path to DIRECTORY/FAMILY for {}", target->name);
    target->MapToFamily(std::string(Path(path).name()));
  }

  Result<std::vector<PlainCommand>> commands = ImportsFor(query, *target, *order);
  if (commands.status().code() == Status::Code::kBadInput)
    return UsageError("{}", commands.status().message());
  if (!commands.ok()) {
    HB_ASSIGN(const PlainCommand job, SparkJobFor(query, *target, *order, commands.status()));
    commands = std::vector{job};
  }
  for (PlainCommand& command : *commands) {
    HB_TRY(SetTarget(*target, command));
    if (order->size() < target->columns.size() && !WritesFiles(*target))
      command.Set("--add-families", Join(target->families, ","));
    translation_.Add(command);
  }
  return {};
}

// `order` lists the target's columns that the query fills. The errors are those of PlanHiveQuery.
Result<std::vector<PlainCommand>> HiveScript::ImportsFor(const std::string& query,
                                                         const HiveTable& target,
                                                         std::span<const size_t> order) {
  if (translation_.Last("--on-spark")) return UnsupportedError("--on-spark is given");
  std::vector<Type> columns;
  std::vector<std::string> entries;
  for (const size_t column : order) {
    columns.push_back(target.columns[column]);
    entries.push_back(target.entries[column]);
  }
  HB_ASSIGN(Flows flows, PlanQuery(query, columns));
  if (!std::ranges::all_of(flows, &Flow::IsEmpty))
    std::erase_if(flows, std::mem_fn(&Flow::IsEmpty));
  if (flows.size() > 1 && WritesFiles(target))
    return UnsupportedError("hbulk lacks one output for several inputs");
  Flows fitted = flows;
  HB_TRY(FitFlows(fitted, columns));
  std::vector<PlainCommand> commands;
  for (size_t i = 0; i < flows.size(); ++i) {
    const std::optional<PlainCommand> plain = ImportOfPickedFields(flows[i], columns, entries);
    HB_ASSIGN(commands.emplace_back(), plain ? *plain : fitted[i].Import(entries));
    // A query's ORDER BY would choose between duplicates, but an import knows only input order. So
    // with an ORDER BY, duplicates stay an error.
    if (!flows[i].is_sorted) commands.back().Set("--duplicates", "last");
  }
  return commands;
}

Result<PlainCommand> HiveScript::SparkJobFor(const std::string& query, const HiveTable& target,
                                             std::span<const size_t> order, const Status& reason) {
  // The columns take the target's names, so that they match by position.
  std::vector<Type> fields;
  std::vector<std::string> names;
  for (const size_t column : order)
    names.push_back("`" + fields.emplace_back(target.columns[column]).name + "`");
  HB_ASSIGN(PlainCommand command,
            OnSpark(query, "SELECT * FROM (", StrFormat(") AS inserted({})", Join(names, ", "))));
  if (!translation_.explains())
    PrintNote(
        StrFormat("{}. So the query goes to Spark.\n", current_->WithPosition(reason).message()));
  command.Set("--duplicates", "last");
  Projection projection(fields);
  for (size_t i = 0; i < fields.size(); ++i)
    projection.Send(i, fields[i], target.entries[order[i]]);
  HB_TRY(projection.AddTo(command));
  return command;
}

std::string HiveScript::SettingOf(const HiveTable& target, const std::string& key) const {
  return target.Property(key, translation_.Property(key));
}

bool HiveScript::WritesFiles(const HiveTable& target) const {
  return target.writes_hfiles || SameName(SettingOf(target, "hive.hbase.generatehfiles"), "true");
}

Status HiveScript::SetTarget(const HiveTable& target, PlainCommand& command) {
  target.SetStorageOptions(command);
  unfilled_.erase(target.hbase_name);
  const auto setting = [&](const std::string& key) { return SettingOf(target, key); };
  if (const std::string timestamp = setting("hbase.put.timestamp");
      !timestamp.empty() && timestamp[0] != '-') {
    command.Set("--timestamp", timestamp);
    std::string& columns =
        *std::ranges::find(command.options, "--columns", &PlainCommand::Option::name)->value;
    if (const size_t at = ("," + columns + ",").find(",:timestamp,"); at != std::string::npos)
      columns.replace(at, 10, "-");
  }
  if (!WritesFiles(target)) {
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
  HB_ASSIGN(const std::string directory, translation_.PathOf(Path(path).Parent()));
  if (command.name == "import") command.name = "build";
  command.Set("--output", directory);
  if (const std::string codec = setting("hfile.compression"); !codec.empty())
    command.Set("--compression", codec);
  return {};
}

}  // namespace hbulk
