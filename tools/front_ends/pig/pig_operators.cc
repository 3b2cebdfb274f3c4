#include "tools/front_ends/pig/pig_operators.h"

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

// Each flow is a load of its own, and a few lines of UNION could ask for millions.
constexpr size_t kMaxBranches = 1000;

Result<PigRelation> TakeRelation(TokenReader& tokens, const PigRelations& relations) {
  HB_ASSIGN(const std::string name, tokens.TakeName());
  return FindPigRelation(name, relations);
}

// Runs `step` on each flow, from the same place in the tokens.
Status ForEachBranch(TokenReader& tokens, PigRelation& relation, const auto& step) {
  const TokenReader start = tokens;
  for (PigFlow& branch : relation) {
    tokens = start;
    HB_TRY(step(branch));
  }
  return {};
}

Status FilterBy(TokenReader& tokens, PigFlow& branch) {
  HB_ASSIGN(const PigValue condition, TakePigExpression(tokens, branch));
  return branch.flow.Filter(condition.value);
}

// Takes *, or a range such as $1 .. or a .. c, and returns its first place and its end.
Result<std::optional<std::pair<size_t, size_t>>> TakeFieldRange(TokenReader& tokens,
                                                                const PigFlow& source) {
  const bool is_range =
      tokens.Peek().Is("..") || tokens.Peek(tokens.Peek().Is("$") ? 2 : 1).Is("..");
  if (!is_range && !tokens.Peek().Is("*")) return std::nullopt;
  if (!source.has_schema) return UsageError("* and .. need a schema; name the fields in LOAD's AS");
  std::pair<size_t, size_t> range(0, source.flow.fields.size());
  if (tokens.Take("*")) return range;
  if (!tokens.Take("..")) {
    HB_ASSIGN(range.first, TakePigField(tokens, source));
    tokens.Next();
  }
  if (tokens.Peek().Is("$") || (tokens.Peek().is_name() && !tokens.Peek().Is("parallel"))) {
    HB_ASSIGN(const size_t last, TakePigField(tokens, source));
    range.second = last + 1;
  }
  return range;
}

// Takes "AS name", "AS name:type" or either in brackets.
Status TakeFieldAlias(TokenReader& tokens, const Flow& flow, std::string& name, PigValue& value) {
  if (!tokens.Take("as")) return {};
  const bool in_brackets = tokens.Take("(");
  HB_ASSIGN(name, tokens.TakeName());
  if (tokens.Take(":")) {
    HB_ASSIGN(const std::string type, tokens.TakeName());
    HB_ASSIGN(value, CastAsPig(value, type, flow));
  }
  return in_brackets ? tokens.Demand(")") : Status();
}

Status Generate(TokenReader& tokens, PigFlow& branch) {
  std::vector<Flow::Field> fields;
  std::vector<bool> bytes_fields;
  do {
    HB_ASSIGN(const auto range, TakeFieldRange(tokens, branch));
    if (range) {
      for (size_t i = range->first; i < range->second; ++i) {
        fields.push_back(branch.flow.fields[i]);
        bytes_fields.push_back(branch.bytes_fields[i]);
      }
      continue;
    }
    // A field keeps its name through a cast.
    TokenReader ahead = tokens;
    for (int i = ahead.Peek().Is("(") && ahead.Peek(2).Is(")") ? 3 : 0; i > 0; --i) ahead.Next();
    const Result<size_t> place = TakePigField(ahead, branch);
    HB_ASSIGN(PigValue value, TakePigExpression(tokens, branch));
    const bool is_field =
        place.ok() && branch.has_schema && ahead.Peek().position == tokens.Peek().position;
    std::string name = is_field ? branch.flow.fields[*place].name : "";
    HB_TRY(TakeFieldAlias(tokens, branch.flow, name, value));
    fields.push_back({name, value.value});
    bytes_fields.push_back(value.is_bytes);
  } while (tokens.Take(","));
  branch.flow.fields = std::move(fields);
  branch.bytes_fields = std::move(bytes_fields);
  branch.has_schema = true;
  return {};
}

// Pig would cast the fields of unlike relations to types that they have in common.
Result<PigRelation> Union(TokenReader& tokens, const PigRelations& relations) {
  const auto shape_of = [](const PigFlow& branch) {
    std::vector<std::string> types;
    for (const Flow::Field& field : branch.flow.fields)
      types.push_back(branch.flow.TypeOf(field.value)->ToString());
    return std::tuple(types, branch.bytes_fields, branch.has_schema);
  };
  if (tokens.Peek().Is("onschema"))
    return UnsupportedFeature("UNION ONSCHEMA", "give the relations the same fields with FOREACH");
  PigRelation all;
  do {
    HB_ASSIGN(const PigRelation more, TakeRelation(tokens, relations));
    all.append_range(more);
    if (all.size() > kMaxBranches)
      return UsageError("a UNION may have at most {} inputs", kMaxBranches);
  } while (tokens.Take(","));
  for (PigFlow& branch : all) {
    if (shape_of(branch) != shape_of(all[0]))
      return UnsupportedFeature("a UNION of relations whose fields differ in number or type",
                                "cast them with FOREACH");
    for (size_t i = 0; i < branch.flow.fields.size(); ++i)
      branch.flow.fields[i].name = all[0].flow.fields[i].name;
  }
  return all;
}

Status Limit(TokenReader& tokens, PigRelation& relation) {
  const std::optional<uint64_t> count = ParseInteger<uint64_t>(tokens.Peek().text);
  if (!count) return tokens.Expected("a whole number");
  tokens.Next();
  std::vector<Flow> flows;
  for (const PigFlow& branch : relation) flows.push_back(branch.flow);
  HB_TRY(LimitFlows(flows, *count));
  relation[0].flow = flows[0];
  return {};
}

// HBase sorts the rows itself.
Status Order(TokenReader& tokens, PigFlow& branch) {
  do {
    if (!tokens.Take("*")) HB_TRY(TakePigField(tokens, branch).status());
    if (tokens.Peek().IsOneOf({"asc", "desc"})) tokens.Next();
  } while (tokens.Take(","));
  branch.flow.is_sorted = true;
  return {};
}

Status CheckStatementEnds(TokenReader& tokens) {
  if (tokens.Take("parallel")) tokens.Next();
  return tokens.CheckAtEnd();
}

}  // namespace

Result<PigRelation> FindPigRelation(const std::string& name, const PigRelations& relations) {
  const auto found = relations.find(name);
  if (found == relations.end()) return UsageError("there is no relation {}", Quote(name));
  return found->second;
}

Result<PigRelation> PlanPigOperator(TokenReader& tokens, const PigRelations& relations) {
  const Token verb = tokens.Next();
  if (!verb.IsOneOf({"filter", "foreach", "union", "limit", "order"}) || tokens.Peek(1).Is("{")) {
    return UnsupportedFeature(StrFormat("this use of Pig's {}", verb.text),
                              "STORE the result as text with Pig and LOAD that, or write it as a "
                              "query for `hbulk spark`");
  }
  HB_ASSIGN(PigRelation relation, (verb.Is("union") ? Union : TakeRelation)(tokens, relations));
  if (verb.Is("limit")) {
    HB_TRY(Limit(tokens, relation));
  } else if (!verb.Is("union")) {
    HB_TRY(tokens.Demand(verb.Is("foreach") ? "GENERATE" : "BY"));
    const auto step = verb.Is("filter") ? FilterBy : verb.Is("order") ? Order : Generate;
    HB_TRY(ForEachBranch(tokens, relation, [&](PigFlow& branch) { return step(tokens, branch); }));
  }
  HB_TRY(CheckStatementEnds(tokens));
  return relation;
}

Result<PigRelations> PlanPigSplit(TokenReader& tokens, const PigRelations& relations) {
  tokens.Next();
  HB_ASSIGN(PigRelation source, TakeRelation(tokens, relations));
  HB_TRY(tokens.Demand("INTO"));
  std::map<std::string, PigRelation> parts;
  HB_TRY(ForEachBranch(tokens, source, [&](PigFlow& branch) -> Status {
    using enum Expression::Kind;
    std::vector<Expression> conditions = {Expression::Make(kKeyword, "false")};
    do {
      HB_ASSIGN(const std::string name, tokens.TakeName());
      Expression condition;
      if (tokens.Take("otherwise")) {
        // Without ALL, a record for which the conditions are null goes nowhere.
        const Expression any =
            conditions.size() == 1 ? conditions[0] : Expression::Make(kOperator, "or", conditions);
        condition = Expression::Make(kOperator, tokens.Take("all") ? "is not true" : "not", {any});
        if (tokens.Peek().Is(",")) return tokens.Expected("the end, since OTHERWISE comes last");
      } else {
        HB_TRY(tokens.Demand("IF"));
        HB_ASSIGN(const PigValue value, TakePigExpression(tokens, branch));
        condition = conditions.emplace_back(value.value);
      }
      HB_TRY(parts[name].emplace_back(branch).flow.Filter(condition));
    } while (tokens.Take(","));
    return {};
  }));
  HB_TRY(CheckStatementEnds(tokens));
  return PigRelations(parts.begin(), parts.end());
}

}  // namespace hbulk
