#pragma once

#include <nlohmann/json.hpp>
#include <string_view>
#include <vector>

namespace hbulk {

// For documents whose numbers are all whole, such as a manifest. Reading a member of the result
// throws nlohmann::json::exception if the text was not JSON. Other numbers and deep nesting become
// null, since the library would cast the first unchecked, and recurse to copy the second.
inline nlohmann::json ParseJson(std::string_view text) {
  constexpr int kMaxDepth = 16;
  nlohmann::json root = nlohmann::json::parse(text, nullptr, false);
  for (std::vector<std::pair<nlohmann::json*, int>> left = {{&root, 0}}; !left.empty();) {
    const auto [value, depth] = left.back();
    left.pop_back();
    if (value->is_number_float() || depth == kMaxDepth) *value = nullptr;
    if (!value->is_structured()) continue;
    for (nlohmann::json& member : *value) left.emplace_back(&member, depth + 1);
  }
  return root;
}

}  // namespace hbulk
