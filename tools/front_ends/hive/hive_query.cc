#include "tools/front_ends/hive/hive_query.h"

#include <map>

#include "base/text.h"
#include "records/expression/binder.h"
#include "records/expression/casts.h"
#include "records/expression/parser.h"

namespace hbulk {
namespace {

// Each flow is a load of its own, and a few lines of WITH could ask for millions.
constexpr size_t kMaxFlows = 1000;

// What a FROM clause gives.
struct QuerySource {
  Flows flows;
  std::string alias;
};

// Rewrites an expression on the source's columns as one on the flow's inputs.
Result<Expression> InTermsOfInputs(const Expression& expression, const Flow& flow,
                                   const std::string& alias) {
  using enum Expression::Kind;
  const bool is_qualified = expression.kind == kMember && expression.operands[0].kind == kField &&
                            SameName(expression.operands[0].text, alias);
  if (expression.kind == kField || is_qualified) {
    const std::string name = ToLower(expression.text);
    std::vector<std::string> names;
    for (const Flow::Field& field : flow.fields) names.push_back(field.name);
    if (std::ranges::count(names, name) == 1)
      return flow.fields[std::ranges::find(names, name) - names.begin()].value;
    // Hive has columns and constants of its own, such as INPUT__FILE__NAME.
    if (std::ranges::contains(names, name) || name.contains("__") || name.starts_with("current_") ||
        name == "default")
      return UnsupportedError("hbulk lacks the column {}", Quote(name));
    const std::string near = Suggestion(name, names);
    return InputError("{} has no column {}{}{}", alias.empty() ? "the query" : alias, Quote(name),
                      near.empty() ? "" : "; ", near);
  }
  std::vector<Expression> operands;
  size_t parts = 0;
  for (const Expression& operand : expression.operands) {
    HB_ASSIGN(operands.emplace_back(), InTermsOfInputs(operand, flow, alias));
    parts += operands.back().parts;
    if (parts > Expression::kMaxParts) break;
  }
  Expression made = Expression::Make(expression.kind, expression.text, std::move(operands));
  made.type = expression.type;
  HB_TRY(made.CheckSize());
  return made;
}

Result<Flow> FlowOfRows(std::vector<std::vector<Expression>> rows, std::span<const Type> wanted) {
  std::vector<Type> columns;
  for (size_t i = 0; i < rows[0].size(); ++i) {
    std::vector<Term> values;
    for (std::vector<Expression>& row : rows) {
      if (wanted.size() == row.size()) {
        HB_ASSIGN(row[i], Flow().Fitted(row[i], wanted[i]));
      }
      HB_ASSIGN(values.emplace_back(), Bind(row[i], {}));
    }
    HB_ASSIGN(columns.emplace_back(), CommonType(values));
    columns.back().name = StrFormat("col{}", i + 1);
  }
  std::vector<std::string> texts;
  for (std::vector<Expression>& row : rows)
    texts.push_back(Expression::Make(Expression::Kind::kFunction, "", std::move(row)).ToString());
  return Flow::Of({.name = "import", .options = {{"--values", Join(texts, ", ")}}}, columns);
}

// The branches of a union take the first branch's names, and the types that they have in common.
Status Unify(Flows& flows) {
  for (size_t i = 0; i < flows[0].fields.size(); ++i) {
    std::vector<Term> terms;
    for (const Flow& flow : flows) {
      if (flow.fields.size() != flows[0].fields.size())
        return InputError("the branches of a UNION have different numbers of columns");
      HB_ASSIGN(terms.emplace_back(), Bind(flow.fields[i].value, {flow.inputs}));
    }
    HB_ASSIGN(const Type common, CommonType(terms));
    for (size_t j = 0; j < flows.size(); ++j) {
      Flow::Field& field = flows[j].fields[i];
      field.name = flows[0].fields[i].name;
      if (terms[j]->type.ToString() != common.ToString())
        field.value = Expression::Cast("cast", field.value, common);
    }
  }
  return {};
}

class QueryPlanner {
 public:
  QueryPlanner(TokenReader& tokens, const TableReader& read_table)
      : in_(tokens), read_table_(read_table) {}

  Result<Flows> PlanWhole(std::span<const Type> wanted) {
    Flows flows;
    if (in_.Take("values")) {
      HB_ASSIGN(auto rows, TakeRows(in_));
      HB_ASSIGN(flows.emplace_back(), FlowOfRows(std::move(rows), wanted));
    } else {
      HB_ASSIGN(flows, PlanQuery());
    }
    if (in_.Peek().kind != Token::Kind::kEnd) return Lacks();
    return flows;
  }

 private:
  Status Lacks() const {
    const Token& token = in_.Peek();
    if (token.Is(",") || token.IsOneOf({"join", "inner", "left", "right", "full", "cross"}))
      return UnsupportedError("hbulk lacks joins");
    if (token.IsOneOf({"group", "having"})) return UnsupportedError("hbulk lacks grouping");
    if (token.Is("over")) return UnsupportedError("hbulk lacks windows");
    return UnsupportedError("hbulk lacks {} at that place in a query", Quote(token.text));
  }

  Result<Flows> PlanQuery() {
    if (++depth_ > Expression::kMaxDepth) return TooDeepError();
    const auto outer_names = with_;
    for (bool more = in_.Take("with"); more; more = in_.Take(",")) {
      HB_ASSIGN(const std::string name, in_.TakeName());
      HB_TRY(in_.Demand("AS"));
      HB_ASSIGN(Flows flows, PlanInBrackets());
      with_[ToLower(name)] = std::move(flows);
    }
    Flows flows;
    do {
      if (!flows.empty() && !in_.Take("all"))
        return UnsupportedError("hbulk lacks UNION without ALL");
      HB_ASSIGN(const Flows branch, in_.Peek().Is("(") ? PlanInBrackets() : PlanSelect());
      const bool is_first = flows.empty();
      flows.append_range(branch);
      if (flows.size() > kMaxFlows)
        return UnsupportedError("the query has over {} inputs", kMaxFlows);
      if (!is_first) HB_TRY(Unify(flows));
    } while (in_.Take("union"));
    HB_TRY(TakeOrder(flows));
    if (in_.Take("limit")) {
      const std::optional<uint64_t> count = ParseInteger<uint64_t>(in_.Peek().text);
      if (!count) return Lacks();
      in_.Next();
      HB_TRY(LimitFlows(flows, *count));
    }
    with_ = outer_names;
    --depth_;
    return flows;
  }

  Result<Flows> PlanInBrackets() {
    HB_TRY(in_.Demand("("));
    HB_ASSIGN(Flows flows, PlanQuery());
    if (!in_.Take(")")) return Lacks();
    return flows;
  }

  // HBase sorts the rows itself.
  Status TakeOrder(Flows& flows) {
    while (in_.Peek().IsOneOf({"order", "sort", "cluster", "distribute"})) {
      in_.Next();
      HB_TRY(in_.Demand("BY"));
      do {
        HB_TRY(TakeExpression(in_).status());
        while (in_.Peek().IsOneOf({"asc", "desc", "nulls", "first", "last"})) in_.Next();
      } while (in_.Take(","));
      for (Flow& flow : flows) flow.is_sorted = true;
    }
    return {};
  }

  Result<QuerySource> PlanSource() {
    QuerySource source;
    if (in_.Peek().Is("(")) {
      HB_ASSIGN(source.flows, PlanInBrackets());
    } else {
      HB_ASSIGN(source.alias, in_.TakeName());
      std::string name = ToLower(source.alias);
      if (in_.Take(".")) {
        HB_ASSIGN(source.alias, in_.TakeName());
        name += "." + ToLower(source.alias);
      }
      HB_ASSIGN(source.flows, with_.contains(name) ? with_[name] : read_table_(name));
    }
    if (in_.Peek().IsOneOf({"inner", "left", "right", "full", "cross", "tablesample"}))
      return Lacks();
    HB_ASSIGN(const std::string alias, TakeAlias(in_));
    if (!alias.empty()) source.alias = alias;
    return source;
  }

  // Hive also takes the FROM before the SELECT.
  Result<Flows> PlanSelect() {
    QuerySource source;
    if (in_.Take("from")) {
      HB_ASSIGN(source, PlanSource());
    }
    if (!in_.Take("select")) return Lacks();
    in_.Take("all");
    if (in_.Peek().Is("distinct")) return Lacks();
    HB_ASSIGN(const std::vector<SelectItem> items, TakeSelectList(in_));
    if (source.flows.empty() && in_.Take("from")) {
      HB_ASSIGN(source, PlanSource());
    }
    std::optional<Expression> where;
    if (in_.Take("where")) {
      HB_ASSIGN(where, TakeExpression(in_));
    }
    if (in_.Peek().kind != Token::Kind::kEnd &&
        !in_.Peek().IsOneOf({")", "union", "limit", "order", "sort", "cluster", "distribute"})) {
      return Lacks();
    }
    if (source.flows.empty()) {
      HB_ASSIGN(source.flows.emplace_back(), FlowOfRows({{Expression()}}, {}));
      source.flows[0].fields.clear();
    }
    for (Flow& flow : source.flows) {
      if (where) {
        HB_ASSIGN(const Expression condition, InTermsOfInputs(*where, flow, source.alias));
        HB_TRY(flow.Filter(condition));
      }
      HB_ASSIGN(flow.fields, Selected(items, flow, source.alias));
    }
    return source.flows;
  }

  static Result<std::vector<Flow::Field>> Selected(std::span<const SelectItem> items,
                                                   const Flow& flow, const std::string& alias) {
    std::vector<Flow::Field> fields;
    for (const auto& [value, name] : items) {
      if (value) {
        HB_ASSIGN(Expression computed, InTermsOfInputs(*value, flow, alias));
        HB_TRY(flow.TypeOf(computed).status());
        fields.push_back({ToLower(name), std::move(computed)});
      } else if (name.empty() || SameName(name, alias)) {
        fields.append_range(flow.fields);
      } else {
        return UnsupportedError("hbulk lacks {}", Quote(name + ".*"));
      }
    }
    return fields;
  }

  TokenReader& in_;
  const TableReader& read_table_;
  std::map<std::string, Flows> with_;
  size_t depth_ = 0;
};

}  // namespace

Result<Flows> PlanHiveQuery(std::string_view query, const TableReader& read_table,
                            std::span<const Type> wanted) {
  HB_ASSIGN(TokenReader tokens, TokenReader::Open(query));
  return QueryPlanner(tokens, read_table).PlanWhole(wanted);
}

Status FitFlows(Flows& flows, std::span<const Type> columns) {
  for (Flow& flow : flows) {
    if (flow.fields.size() != columns.size()) {
      return InputError("the query gives {}, but the table takes {}",
                        CountOf(flow.fields.size(), "column"), columns.size());
    }
    for (size_t i = 0; i < columns.size(); ++i) {
      flow.fields[i].name = columns[i].name;
      HB_ASSIGN(flow.fields[i].value, flow.Fitted(flow.fields[i].value, columns[i]));
    }
  }
  return {};
}

}  // namespace hbulk
