// Making arrays, maps and structs, and reading their members.
#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "records/expression/functions/function.h"

namespace hbulk {
namespace {

size_t LevelsOf(const Type& type) {
  size_t most = 0;
  for (const Type& member : type.members) most = std::max(most, LevelsOf(member));
  return most + (type.kind == Type::Kind::kMap ? 2 : type.is_collection() ? 1 : 0);
}

Result<Term> Collect(const Type& type, const std::vector<Term>& members) {
  if (LevelsOf(type) > Type::kMaxLevels)
    return UsageError("collections nest deeper than the limit of {} levels", Type::kMaxLevels);
  return MakeTerm(type, members, [=](Frame& frame) {
    Operands values;
    for (const Term& member : members) values.push_back(member->evaluate(frame));
    if (type.kind != Type::Kind::kMap) return frame.Keep(std::span(values.data(), values.size()));
    return KeepMap(frame, {values.begin(), values.end()}, type.members[0]);
  });
}

Type ArrayOf(Type element) {
  element.name.clear();
  return {.kind = Type::Kind::kArray, .members = {std::move(element)}};
}

Result<Term> BindArray(Call& call) {
  HB_ASSIGN(const Type element, CommonType(call.arguments));
  HB_TRY(CastAll(call.arguments, element));
  return Collect(ArrayOf(element), call.arguments);
}

Result<Term> BindMap(Call& call) {
  if (call.size() % 2 != 0) return UsageError("map takes a value for each key");
  Type type{Type::Kind::kMap};
  for (const size_t first : {0, 1}) {
    std::vector<Term> alike;
    for (size_t i = first; i < call.size(); i += 2) alike.push_back(call[i]);
    HB_ASSIGN(type.members.emplace_back(), CommonType(alike));
  }
  if (type.members[0].is_collection()) return UsageError("a map's key cannot be a collection");
  for (size_t i = 0; i < call.size(); ++i) {
    HB_ASSIGN(call.arguments[i], CastTo(call[i], type.members[i % 2]));
  }
  return Collect(type, call.arguments);
}

Result<Term> BindStruct(Call& call) {
  const size_t step = call.name == "struct" ? 1 : 2;
  Type type{Type::Kind::kStruct};
  std::vector<Term> members;
  for (size_t i = 0; i < call.size(); i += step) {
    if (step == 2 && (i + 1 == call.size() || !call[i]->type.is_text() || call.Constant(i).empty()))
      return UsageError("named_struct takes a constant name before each value");
    members.push_back(call[i + step - 1]);
    type.members.push_back(members.back()->type);
    type.members.back().name = step == 1 ? StrFormat("col{}", i + 1) : ToLower(call.Constant(i));
  }
  return Collect(type, members);
}

// Returns the place of the first of every `step` members that equals `wanted`.
std::optional<size_t> FindMember(Value collection, size_t step, Value wanted, const Type& type) {
  const std::span<const Value> members = collection.members();
  for (size_t i = 0; i < members.size(); i += step) {
    if (!members[i].is_null() && std::is_eq(CompareValues(members[i], wanted, type))) return i;
  }
  return std::nullopt;
}

// Casts `value` to the type of a collection's keys or elements, unless that could change it.
Result<Term> AsMember(const Term& value, const Type& member) {
  const Result<Type> common = CommonType(std::array{value, Term(ConstantTerm(member, {}))});
  const bool keeps_value = common.ok() && common->ToString() == member.ToString();
  if (keeps_value && !member.is_collection()) return CastTo(value, member);
  return UsageError("{} cannot be looked for among values of the type {}; cast it",
                    value->type.ToString(), member.ToString());
}

Result<Term> BindIndex(Call& call) {
  const Type& type = call[0]->type;
  const bool is_number = call[1]->type.kind == Type::Kind::kInteger;
  if (call[0]->is_json && (is_number || call[1]->type.is_text()))
    return PartOfJson(call[0], call[1]);
  if (type.kind == Type::Kind::kMap) {
    HB_ASSIGN(const Term key, AsMember(call[1], type.members[0]));
    const auto look_up = [key_type = type.members[0]](Frame&, Value map, Value wanted) {
      const std::optional<size_t> place = FindMember(map, 2, wanted, key_type);
      return place ? map.members()[*place + 1] : Value();
    };
    return Strict(type.members[1], look_up, call[0], key);
  }
  if (type.kind != Type::Kind::kArray || !is_number) {
    return UsageError("[] takes an array and an integer, or a map and a key, and not {} and {}",
                      type.ToString(), call[1]->type.ToString());
  }
  const auto element = [](Frame&, Value array, Value index) {
    const auto place = static_cast<uint64_t>(index.integer());
    return place < array.members().size() ? array.members()[place] : Value();
  };
  return Strict(type.members[0], element, call[0], call[1]);
}

Result<Term> BindSize(Call& call) {
  const Type::Kind kind = call[0]->type.kind;
  if (kind != Type::Kind::kArray && kind != Type::Kind::kMap && !call[0]->is_untyped)
    return UsageError("size takes an array or a map, and not {}", call[0]->type.ToString());
  return MakeTerm(IntType(), call.arguments, [kind, collection = call[0]](Frame& frame) {
    const Value value = collection->evaluate(frame);
    if (value.is_null()) return Value::Integer(-1);
    return Value::Integer(std::ssize(value.members()) / (kind == Type::Kind::kMap ? 2 : 1));
  });
}

Result<Term> BindArrayContains(Call& call) {
  const Term array = call[0];
  if (array->type.kind != Type::Kind::kArray)
    return UsageError("array_contains takes an array, and not {}", array->type.ToString());
  HB_ASSIGN(const Term wanted, AsMember(call[1], array->type.members[0]));
  return MakeTerm(BooleanType(), call.arguments, [=](Frame& frame) {
    const Value elements = array->evaluate(frame);
    const Value value = wanted->evaluate(frame);
    return Value::Boolean(!elements.is_null() && !value.is_null() &&
                          FindMember(elements, 1, value, wanted->type));
  });
}

Result<Term> BindMapPart(Call& call) {
  const Term map = call[0];
  if (map->type.kind != Type::Kind::kMap)
    return UsageError("{} takes a map, and not {}", call.name, map->type.ToString());
  const size_t first = call.name == "map_keys" ? 0 : 1;
  return MakeTerm(ArrayOf(map->type.members[first]), call.arguments, [=](Frame& frame) {
    const Value entries = map->evaluate(frame);
    std::vector<Value> part;
    for (size_t i = first; !entries.is_null() && i < entries.members().size(); i += 2)
      part.push_back(entries.members()[i]);
    return frame.Keep(part);
  });
}

constexpr auto kCollectionFunctions = std::to_array<Function>({
    {"array", "?x*", BindArray},
    {"map", "?x*", BindMap},
    {"struct,named_struct", "x*", BindStruct},
    {"[]", "xx", BindIndex},
    {"size", "x", BindSize},
    {"array_contains", "xx", BindArrayContains},
    {"map_keys,map_values", "x", BindMapPart},
});

}  // namespace

std::span<const Function> CollectionFunctions() { return kCollectionFunctions; }

Result<Term> MemberOf(const Term& whole, const std::string& name) {
  if (whole->is_json) return PartOfJson(whole, ConstantTerm(StringType(), Value::Text(name)));
  const bool is_array = whole->type.kind == Type::Kind::kArray;
  const Type& type = is_array ? whole->type.members[0] : whole->type;
  if (type.kind != Type::Kind::kStruct) {
    return UsageError("a value of the type {} has no member {}{}", whole->type.ToString(),
                      Quote(name),
                      type.kind == Type::Kind::kMap ? "; write a map's key in [ ]"
                      : type.is_text()              ? "; for JSON in a string, use get_json_object"
                                                    : "");
  }
  const auto found = std::ranges::find_if(
      type.members, [&](const Type& member) { return SameName(member.name, name); });
  if (found == type.members.end())
    return UsageError("{} has no member {}", type.ToString(), Quote(name));
  const auto member = [place = found - type.members.begin()](Frame&, Value value) {
    return value.is_null() ? value : value.members()[place];
  };
  if (!is_array) return Strict(*found, member, whole);
  const auto each = [member](Frame& frame, Value array) {
    std::vector<Value> members;
    for (const Value element : array.members()) members.push_back(member(frame, element));
    return frame.Keep(members);
  };
  return Strict(ArrayOf(*found), each, whole);
}

Value KeepMap(Frame& frame, std::vector<Value> entries, const Type& key_type) {
  const auto order = [&](size_t a, size_t b) -> std::weak_ordering {
    const Value left = entries[2 * a];
    const Value right = entries[2 * b];
    if (left.is_null() || right.is_null()) return left.is_null() <=> right.is_null();
    return CompareValues(left, right, key_type);
  };
  std::vector<size_t> places(entries.size() / 2);
  std::ranges::iota(places, 0);
  std::ranges::stable_sort(places, [&](size_t a, size_t b) { return std::is_lt(order(a, b)); });
  std::vector<bool> is_repeat(places.size());
  for (size_t i = places.size(); i-- > 1;) {
    if (std::is_neq(order(places[i - 1], places[i]))) continue;
    entries[2 * places[i - 1] + 1] = entries[2 * places[i] + 1];
    is_repeat[places[i]] = true;
  }
  size_t kept = 0;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (!is_repeat[i / 2]) entries[kept++] = entries[i];
  }
  return frame.Keep(std::span(entries).first(kept));
}

}  // namespace hbulk
