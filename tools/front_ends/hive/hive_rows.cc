// The part of HiveScript that finds the rows of the script's tables and views without Spark.
#include <ranges>

#include "base/errors.h"
#include "base/text.h"
#include "records/input_files.h"
#include "tools/front_ends/hive/hive_script.h"

namespace hbulk {
namespace {

// Adds the partition columns to the flow's fields. A column is an input unless `fixed` has its
// value.
Status AddPartitionFields(const HiveTable& table, const std::map<std::string, std::string>& fixed,
                          Flow& flow) {
  for (const Type& column : table.partition_columns) {
    Expression value = Expression::Make(Expression::Kind::kField, column.name);
    if (const auto text = fixed.find(column.name); text != fixed.end()) {
      HB_ASSIGN(value, flow.Fitted(text->second == "__HIVE_DEFAULT_PARTITION__"
                                       ? Expression()
                                       : Expression::Make(Expression::Kind::kString, text->second),
                                   column));
    } else {
      flow.inputs.push_back(column);
    }
    flow.fields.push_back({column.name, value});
  }
  return {};
}

// The values that the last names in a partition's path give.
Result<std::map<std::string, std::string>> PartitionOf(const HiveTable& table, Path folder) {
  std::map<std::string, std::string> partition;
  for (const Type& column : table.partition_columns | std::views::reverse) {
    if (!folder.name().starts_with(column.name + "="))
      return UnsupportedError("{} is not a folder for the partition column {}", folder,
                              column.name);
    partition[column.name] = PercentDecode(folder.name().substr(column.name.size() + 1));
    folder = folder.Parent();
  }
  return partition;
}

Result<Flow> FlowOfFiles(const HiveTable& table, const HiveTable::Fill& fill) {
  HB_TRY(table.CheckProperties());
  PlainCommand command{"import", fill.paths};
  table.SetFileOptions(command);
  if (fill.partition.size() < table.partition_columns.size()) command.Set("--folder-fields");
  Flow flow = Flow::Of(command, table.columns);
  HB_TRY(AddPartitionFields(table, fill.partition, flow));
  return flow;
}

}  // namespace

Result<Flows> HiveScript::PlanQuery(const std::string& query, std::span<const Type> wanted) {
  return PlanHiveQuery(query, [this](const std::string& name) { return FlowsOf(name); }, wanted);
}

Result<Flows> HiveScript::FlowsOf(const std::string& name) {
  const auto found = tables_.find(FullName({.text = name}));
  if (found == tables_.end()) return UnsupportedError("the script does not define {}", Quote(name));
  HiveTable& table = found->second;
  if (table.kind == HiveTable::Kind::kView) return FlowsOfView(table);
  if (!table.IsPlain())
    return UnsupportedError("hbulk lacks a reader for the table {}", table.name);

  std::vector<HiveTable::Fill> fills = table.fills;
  const Result<std::vector<std::string>> own = OwnFiles(table);
  // Spark's route reports the same fault.
  if (!own.ok()) return UnsupportedError("{}", own.status().message());
  for (size_t i = 0; i < fills.size(); ++i) {
    const bool is_dynamic = fills[i].partition.size() < table.partition_columns.size();
    if (table.OverwritesSome(fills[i], std::span(fills).first(i)) ||
        (fills[i].overwrites && is_dynamic && !own->empty()))
      return UnsupportedError("hbulk lacks overwriting some partitions of {}", table.name);
  }
  HiveTable::Fill own_files{.paths = *own};
  if (!own->empty() && !table.partition_columns.empty()) HB_TRY(FindPartitions(table, own_files));
  if (!own_files.paths.empty()) fills.insert(fills.begin(), own_files);
  Flows flows;
  for (size_t i = 0; i < fills.size(); ++i) {
    const HiveTable::Fill& fill = fills[i];
    if (!fill.view.empty()) {
      HB_TRY(fill.refusal);
      flows.append_range(fill.flows);
    } else if (i + 1 < fills.size() && fills[i + 1].view.empty() &&
               fills[i + 1].partition == fill.partition) {
      fills[i + 1].paths.insert_range(fills[i + 1].paths.begin(), fill.paths);
    } else {
      HB_ASSIGN(flows.emplace_back(), FlowOfFiles(table, fill));
    }
  }
  if (flows.empty()) return UnsupportedError("{} has no rows", table.name);
  unread_.erase(table.name);
  return flows;
}

Result<Flows> HiveScript::FlowsOfView(HiveTable& view) {
  if (view.query.empty() || ++views_open_ > Expression::kMaxDepth)
    return UnsupportedError("the view {} is defined by itself, or by too many others", view.name);
  const std::string query = std::exchange(view.query, "");
  const std::string database = std::exchange(database_, view.query_database);
  Result<Flows> flows = PlanQuery(query);
  database_ = database;
  view.query = query;
  --views_open_;
  if (!flows.ok() || view.view_columns.empty()) return flows;
  for (Flow& flow : *flows) {
    if (flow.fields.size() != view.view_columns.size())
      return InputError("the view {} names {}, but its query gives {}", view.name,
                        CountOf(view.view_columns.size(), "column"), flow.fields.size());
    for (size_t i = 0; i < flow.fields.size(); ++i) flow.fields[i].name = view.view_columns[i];
  }
  return flows;
}

// Replaces the table's directory with its partitions' folders, since Hive reads nothing else there.
// An import takes fields only from the folders below the one that holds all its inputs, so the
// values of the folders above that are fixed.
Status HiveScript::FindPartitions(const HiveTable& table, HiveTable::Fill& fill) {
  const size_t depth = table.partition_columns.size();
  std::string pattern = fill.paths[0];
  for (size_t i = 0; i < depth; ++i) pattern += "/*=*";
  const Result<std::vector<std::string>> folders =
      translation_.InputsAt(pattern, Path(pattern).is_local());
  if (!folders.ok() || fill.paths.size() != 1)
    return UnsupportedError("{} has no partitions in one directory", table.name);
  fill.paths.clear();
  for (const std::string& folder : *folders) {
    HB_ASSIGN(const auto partition, PartitionOf(table, folder));
    const auto replaces = [&](const HiveTable::Fill& later) {
      return later.overwrites && later.partition == partition;
    };
    if (std::ranges::any_of(table.fills, replaces)) continue;
    if (fill.paths.empty()) fill.partition = partition;
    fill.paths.push_back(folder);
    bool is_shared = true;
    for (const Type& column : table.partition_columns) {
      is_shared = is_shared && fill.partition.contains(column.name) &&
                  fill.partition[column.name] == partition.at(column.name);
      if (!is_shared) fill.partition.erase(column.name);
    }
  }
  return {};
}

// `given` names the columns that the query fills, in order.
Result<Flows> HiveScript::PlanFill(const HiveTable& table, const HiveTable::Fill& fill,
                                   std::span<const std::string> given, const std::string& query) {
  if (table.columns.empty()) return PlanQuery(query);
  std::vector<Type> columns = table.columns;
  columns.append_range(table.partition_columns);
  std::vector<Type> wanted;
  for (const std::string& name : given)
    wanted.push_back(*std::ranges::find(columns, name, &Type::name));
  HB_ASSIGN(Flows flows, PlanQuery(query, wanted));
  HB_TRY(FitFlows(flows, wanted));
  for (Flow& flow : flows) {
    const std::vector<Flow::Field> filled = std::exchange(flow.fields, {});
    for (const Type& column : columns) {
      const auto field = std::ranges::find(filled, column.name, &Flow::Field::name);
      const auto fixed = fill.partition.find(column.name);
      flow.fields.push_back(
          {column.name, field != filled.end() ? field->value
                        : fixed != fill.partition.end()
                            ? Expression::Make(Expression::Kind::kString, fixed->second)
                            : Expression()});
    }
  }
  HB_TRY(FitFlows(flows, columns));
  return flows;
}

}  // namespace hbulk
