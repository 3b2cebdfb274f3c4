// The part of HiveScript that turns an INSERT into an import.
#include "base/errors.h"
#include "base/text.h"
#include "hbase/find_table.h"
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

}  // namespace

Status HiveScript::Insert(const Syntax& insert, const Syntax& insertion) {
  const std::string with = insert.Find("with") == nullptr ? "" : insert.Find("with")->text + " ";
  const std::string from = insert.Find("from") == nullptr ? "" : insert.Find("from")->text + " ";
  const std::string query = with + from + insertion.Find("query")->text;
  if (insertion.Find("directory") != nullptr) return WriteDirectory(insertion, query);
  const HiveTable* target = FindTable(insertion.Find("table"));
  if (target == nullptr || target->kind != HiveTable::Kind::kHBase) {
    if (insertion.Find("unless") != nullptr)
      return UnsupportedFeature("IF NOT EXISTS in an INSERT", "leave it out");
    HB_ASSIGN(HiveTable* const table, TableOfFiles(insertion));
    return Stage(*table, insertion, query);
  }
  const std::optional<std::vector<size_t>> order = FindColumns(*target, insertion);
  if (!order) return UsageError("the list names a column that {} lacks", target->name);

  PlainCommand command{"import"};
  HB_ASSIGN(const bool direct, ReadDirectly(query, *target, *order, command));
  if (!direct) {
    // The columns take the target's names, so that they match by position.
    std::vector<Type> fields;
    std::vector<std::string> names;
    for (const size_t column : *order)
      names.push_back("`" + fields.emplace_back(target->columns[column]).name + "`");
    HB_ASSIGN(command,
              OnSpark(query, "SELECT * FROM (", StrFormat(") AS inserted({})", Join(names, ", "))));
    command.Set("--duplicates", "last");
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

// Returns false if the query does more than pick columns of a table of text, Parquet or ORC.
Result<bool> HiveScript::ReadDirectly(const std::string& query, const HiveTable& target,
                                      std::span<const size_t> order, PlainCommand& command) {
  const Result<Syntax> selection = ParseColumnSelection({.text = query});
  const HiveTable* source = selection.ok() && selection->Find("limit") == nullptr
                                ? FindTable(selection->Find("table"))
                                : nullptr;
  if (source == nullptr || !source->IsPlain()) return false;
  const std::optional<std::vector<size_t>> picked = FindColumns(*source, *selection);
  for (const Syntax* name : picked ? std::vector<const Syntax*>() : selection->FindAll("name")) {
    const std::string word = ToLower(name->Value());
    const bool is_constant = word[0] <= '9' || word == "null" || word == "true" ||
                             word == "false" || word.starts_with("current_");
    if (!is_constant && !std::ranges::contains(source->columns, word, &Type::name)) {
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
  HB_TRY(source->CheckProperties());
  HB_ASSIGN(command.operands, OwnFiles(*source));
  for (const HiveTable::Fill& fill : source->fills)
    command.operands.insert(command.operands.end(), fill.paths.begin(), fill.paths.end());
  if (command.operands.empty()) return false;
  source->SetFileOptions(command);
  HB_TRY(projection.AddTo(command));
  // A query's ORDER BY would choose between duplicates, but an import knows only input order. So
  // with an ORDER BY, duplicates stay an error.
  if (selection->Find("order") == nullptr) command.Set("--duplicates", "last");
  return true;
}

Status HiveScript::SetTarget(const HiveTable& target, PlainCommand& command) {
  target.SetStorageOptions(command);
  unfilled_.erase(target.hbase_name);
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
  HB_ASSIGN(const std::string directory, translation_.PathOf(Path(path).Parent()));
  if (command.name == "import") command.name = "build";
  command.Set("--output", directory);
  if (const std::string codec = setting("hfile.compression"); !codec.empty())
    command.Set("--compression", codec);
  return {};
}

}  // namespace hbulk
