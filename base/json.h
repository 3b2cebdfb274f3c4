#pragma once

#include <nlohmann/json.hpp>
#include <string_view>
#include <vector>

namespace hbulk {

// Parses a document whose numbers are all integers, such as a manifest. If the text is not JSON,
// reading a member of the result throws nlohmann::json::exception. Floating-point numbers become
// null, because the library would cast them to integers unchecked. Deeply nested values become null
// too, because the library copies them by recursion.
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
