// get_json_object, and access to the nested members of JSON Lines.
#include <simdjson.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "records/expression/functions/function.h"

namespace hbulk {
namespace {

using Element = simdjson::dom::element;

// A step of a path: a member's name, then any indexes, in which nothing stands for *.
struct PathStep {
  std::string name;
  std::vector<std::optional<size_t>> indexes;
};

Result<std::vector<PathStep>> ParseJsonPath(std::string_view path) {
  const Status wrong = UsageError(
      "{} is not a path like $.name[0].other, whose names have only letters, digits, spaces, _, - "
      "and :",
      Quote(path));
  std::vector<PathStep> steps;
  for (std::string_view part : Split(path, '.')) {
    PathStep step{std::string(part.substr(0, part.find('[')))};
    for (part.remove_prefix(step.name.size()); !part.empty();) {
      const size_t end = part.find(']');
      if (part[0] != '[' || end == std::string_view::npos) return wrong;
      const std::string_view index = std::exchange(part, part.substr(end + 1)).substr(1, end - 1);
      if (!step.indexes.emplace_back(ParseInteger<uint16_t>(index)) && index != "*") return wrong;
    }
    const auto is_plain = [](uint8_t c) {
      return std::isalnum(c) != 0 || std::string_view("_-: ").contains(static_cast<char>(c));
    };
    if (steps.empty() ? step.name != "$"
                      : step.name.empty() || !std::ranges::all_of(step.name, is_plain))
      return wrong;
    steps.push_back(std::move(step));
  }
  return steps;
}

// What a path has led to so far: nothing, one value, or a list that the path has gathered.
struct Found {
  std::vector<Element> values;
  bool is_list = false;
};

// Of two members with one name, the last counts.
std::optional<Element> MemberNamed(Element object, std::string_view name) {
  std::optional<Element> found;
  if (!object.is_object()) return found;
  for (const auto [key, value] : simdjson::dom::object(object)) {
    if (key == name) found = value;
  }
  return found && !found->is_null() ? found : std::nullopt;
}

void AppendElements(Element array, std::vector<Element>& out) {
  for (const Element element : simdjson::dom::array(array)) out.push_back(element);
}

// In a list, a name leads to that member of each object, and an array there is spread out.
void FollowName(std::string_view name, Found& found) {
  if (!found.is_list && found.values[0].is_array()) {
    AppendElements(std::exchange(found.values, {})[0], found.values);
    found.is_list = true;
  }
  for (const Element object : std::exchange(found.values, {})) {
    const std::optional<Element> member = MemberNamed(object, name);
    if (!member) continue;
    found.is_list && member->is_array() ? AppendElements(*member, found.values)
                                        : found.values.push_back(*member);
  }
}

void FollowIndexes(std::span<const std::optional<size_t>> indexes, Found& found) {
  for (const std::optional<size_t> index : indexes) {
    std::vector<Element> chosen;
    const auto choose = [&](std::span<const Element> list) {
      if (!index) chosen.append_range(list);
      if (index && *index < list.size()) chosen.push_back(list[*index]);
    };
    if (std::exchange(found.is_list, false)) {
      choose(found.values);
      found.values.clear();
    }
    for (const Element array : found.values) {
      std::vector<Element> elements;
      if (array.is_array()) AppendElements(array, elements);
      choose(elements);
    }
    found.values = std::move(chosen);
  }
  if (!indexes.empty()) found.is_list = found.values.size() > 1;
}

void AppendJsonString(std::string_view text, Buffer& out) {
  out.Push('"');
  for (const char c : text) {
    if (const size_t at = std::string_view("\"\\\b\t\n\f\r").find(c);
        at != std::string_view::npos) {
      out.Append(std::string{'\\', R"("\btnfr)"[at]});
    } else if (static_cast<uint8_t>(c) < ' ') {
      out.Append(StrFormat("\\u{:04X}", static_cast<int>(c)));
    } else {
      out.Push(c);
    }
  }
  out.Push('"');
}

void AppendJsonList(std::span<const Element> elements, Frame& frame, Buffer& out);

// As Jackson writes what it has read.
void AppendJson(Element value, Frame& frame, Buffer& out) {
  if (value.is_array()) {
    std::vector<Element> elements;
    AppendElements(value, elements);
    AppendJsonList(elements, frame, out);
  } else if (value.is_object()) {
    std::vector<std::string_view> names;
    out.Push('{');
    for (const auto [name, member] : simdjson::dom::object(value)) {
      if (!names.empty()) out.Push(',');
      AppendJsonString(names.emplace_back(name), out);
      out.Push(':');
      AppendJson(member, frame, out);
    }
    out.Push('}');
    std::ranges::sort(names);
    if (const auto twin = std::ranges::adjacent_find(names); twin != names.end())
      frame.Fail(InputError("a JSON object has {} twice", Quote(*twin)));
  } else if (value.is_string()) {
    AppendJsonString(value.get_string().value(), out);
  } else if (value.type() == simdjson::dom::element_type::DOUBLE) {
    PrintAsHive(Value::Real(value.get_double().value()), out);
  } else {
    out.Append(simdjson::to_string(value));
  }
}

void AppendJsonList(std::span<const Element> elements, Frame& frame, Buffer& out) {
  out.Push('[');
  for (const Element& element : elements) {
    if (&element != elements.data()) out.Push(',');
    AppendJson(element, frame, out);
  }
  out.Push(']');
}

// The text up to the bracket that closes its first one. Hive reads no further.
std::string_view FirstJsonValue(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (size_t at = 0; at < text.size(); at += in_string && text[at] == '\\' ? 2 : 1) {
    in_string = in_string != (text[at] == '"');
    if (!in_string && (text[at] == '{' || text[at] == '[')) ++depth;
    if (!in_string && (text[at] == '}' || text[at] == ']') && --depth == 0)
      return text.substr(0, at + 1);
  }
  return text;
}

Value FollowPath(std::span<const PathStep> steps, Frame& frame, std::string_view text) {
  thread_local simdjson::dom::parser parser;
  text = Trim(text);
  const bool takes_array = steps.size() == 1 || !steps[0].indexes.empty();
  if (!(text.starts_with('{') && steps[0].indexes.empty()) &&
      !(text.starts_with('[') && takes_array))
    return {};
  Found found{{Element()}};
  simdjson::error_code error = parser.parse(text.data(), text.size(), false).get(found.values[0]);
  if (error != simdjson::SUCCESS) {
    text = FirstJsonValue(text);
    error = parser.parse(text.data(), text.size(), false).get(found.values[0]);
  }
  if (error == simdjson::UNESCAPED_CHARS || error == simdjson::STRING_ERROR ||
      error == simdjson::NUMBER_ERROR || error == simdjson::DEPTH_ERROR ||
      error == simdjson::MEMALLOC) {
    return frame.Fail(InputError("{} is not strict JSON, though Hive may read it ({})", Quote(text),
                                 simdjson::error_message(error)));
  }
  if (error != simdjson::SUCCESS) return {};
  for (const PathStep& step : steps) {
    if (&step != steps.data()) FollowName(step.name, found);
    FollowIndexes(step.indexes, found);
    if (found.values.empty() || (!found.is_list && found.values[0].is_null())) return {};
  }
  if (!found.is_list && found.values[0].is_string())
    return frame.Keep(found.values[0].get_string().value());
  Buffer& out = frame.Draft();
  found.is_list ? AppendJsonList(found.values, frame, out)
                : AppendJson(found.values[0], frame, out);
  return frame.Keep(out.view());
}

Result<Term> BindGetJsonObject(Call& call) {
  HB_ASSIGN(const std::vector<PathStep> steps, ParseJsonPath(call.Constant(1)));
  const auto follow = [steps](Frame& frame, Value text) {
    return FollowPath(steps, frame, text.text());
  };
  return Strict(StringType(), follow, call[0]);
}

// Gives the part as a top-level member would be given: a string's content, or the JSON as written.
Value FindJsonPart(Frame& frame, Value json, Value key) try {
  thread_local simdjson::ondemand::parser parser;
  const std::string_view text = json.text();
  if (!text.starts_with(key.is_text() ? '{' : '[')) return {};
  simdjson::ondemand::document document =
      parser.iterate(text.data(), text.size(), text.size() + kPadding);
  const auto keep = [&](simdjson::ondemand::value part) {
    if (part.type() == simdjson::ondemand::json_type::null) return Value();
    if (part.type() == simdjson::ondemand::json_type::string)
      return frame.Keep(part.get_string().value());
    return Value::Text(Trim(simdjson::to_json_string(part).value()));
  };
  if (!key.is_text()) {
    int64_t index = 0;
    for (simdjson::ondemand::value element : document.get_array()) {
      if (index++ == key.integer()) return keep(element);
    }
    return {};
  }
  Value loose;
  for (simdjson::ondemand::field member : document.get_object()) {
    const std::string_view name = member.unescaped_key();
    if (name == key.text()) return keep(member.value());
    if (SameName(name, key.text())) loose = keep(member.value());
  }
  return loose;
} catch (const simdjson::simdjson_error&) {
  // The field is a string that only starts like JSON.
  return {};
}

constexpr auto kJsonFunctions =
    std::to_array<Function>({{"get_json_object", "uc", BindGetJsonObject}});

}  // namespace

std::span<const Function> JsonFunctions() { return kJsonFunctions; }

Term PartOfJson(const Term& json, const Term& key) {
  auto part = std::make_shared<TermNode>(StringType(),
                                         Strict(StringType(), FindJsonPart, json, key)->evaluate);
  part->is_json = true;
  return part;
}

}  // namespace hbulk
