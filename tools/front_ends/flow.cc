#include "tools/front_ends/flow.h"

#include "base/text.h"
#include "records/mapping/mapping.h"

namespace hbulk {

Flow Flow::Of(PlainCommand command, std::vector<Type> inputs) {
  Flow flow{std::move(command), std::move(inputs)};
  for (const Type& input : flow.inputs)
    flow.fields.push_back({input.name, Expression::Make(Expression::Kind::kField, input.name)});
  return flow;
}

Result<Type> Flow::TypeOf(const Expression& expression) const {
  HB_TRY(expression.CheckSize());
  HB_ASSIGN(const Term term, Bind(expression, {inputs}));
  return term->type;
}

Result<Expression> Flow::Fitted(Expression expression, const Type& type) const {
  HB_ASSIGN(const Type own, TypeOf(expression));
  if (own.ToString() == type.ToString()) return expression;
  expression = Expression::Cast("fit", std::move(expression), type);
  HB_TRY(TypeOf(expression).status());
  return expression;
}

Status Flow::Filter(const Expression& condition) {
  if (limit) return UnsupportedError("hbulk lacks a filter after a LIMIT");
  HB_TRY(condition.CheckSize());
  HB_TRY(BindCondition(condition, {inputs}).status());
  for (const Expression* conjunct : condition.Conjuncts()) conditions.push_back(*conjunct);
  return {};
}

bool Flow::IsEmpty() const {
  return std::ranges::any_of(conditions, [](const Expression& condition) {
    const Result<Term> term = Bind(condition, {});
    return term.ok() && !condition.ReadsClock() && (*term)->constant &&
           *(*term)->constant != Value::Boolean(true);
  });
}

std::optional<std::vector<size_t>> Flow::PickedInputs() const {
  if (!conditions.empty() || limit) return std::nullopt;
  std::vector<size_t> picked;
  for (const Field& field : fields) {
    if (field.value.kind != Expression::Kind::kField) return std::nullopt;
    picked.push_back(std::ranges::find(inputs, field.value.text, &Type::name) - inputs.begin());
  }
  return picked;
}

Result<PlainCommand> Flow::Import(std::span<const std::string> entries) const {
  std::vector<std::string> schema;
  for (const Type& input : inputs) schema.push_back(SpellName(input.name) + " " + input.ToString());
  std::vector<std::string> items;
  for (const auto& [name, value] : fields) {
    items.push_back(value.ToString());
    if (value.kind != Expression::Kind::kField || value.text != name)
      items.back() += " AS " + SpellName(name);
  }
  MappingOptions options{
      .columns = Join(entries, ","), .schema = Join(schema, ", "), .select = Join(items, ", ")};
  if (!conditions.empty()) {
    options.where =
        (conditions.size() == 1 ? conditions[0]
                                : Expression::Make(Expression::Kind::kOperator, "and", conditions))
            .ToString();
  }
  HB_TRY(Mapping::Resolve(options, {}).status());
  PlainCommand import = command;
  import.Set("--schema", options.schema);
  if (!options.where.empty()) import.Set("--where", options.where);
  import.Set("--select", options.select);
  if (limit) import.Set("--limit", std::to_string(*limit));
  import.Set("--columns", options.columns);
  return import;
}

Status LimitFlows(std::span<Flow> flows, uint64_t count) {
  if (flows.size() != 1) return UnsupportedError("hbulk lacks a LIMIT on several inputs");
  if (flows[0].is_sorted) return UnsupportedError("hbulk lacks a LIMIT on sorted rows");
  flows[0].limit = std::min(flows[0].limit.value_or(count), count);
  return {};
}

}  // namespace hbulk
