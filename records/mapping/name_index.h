#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/text.h"

namespace hbulk {

// Finds names as FindField does, in a time that does not grow with their number.
class NameIndex {
 public:
  template <typename Range, typename Projection = std::identity>
  explicit NameIndex(const Range& items, Projection name_of = {}) {
    size_t place = 0;
    for (const auto& item : items) {
      const std::string_view name = std::invoke(name_of, item);
      ++exact_.try_emplace(std::string(name), place).first->second.count;
      ++loose_.try_emplace(Loosely(name), place++).first->second.count;
    }
  }

  bool HasExactly(const std::string& name) const { return exact_.contains(name); }

  // The place of the first name for which SameName holds.
  std::optional<size_t> FirstLike(std::string_view name) const {
    const auto found = loose_.find(Loosely(name));
    return found == loose_.end() ? std::nullopt : std::optional(found->second.first);
  }

  // The place of the only equal name or, if none is equal, of the only name that is like it.
  std::optional<size_t> Only(const std::string& name) const {
    const auto& names = HasExactly(name) ? exact_ : loose_;
    const auto found = names.find(HasExactly(name) ? name : Loosely(name));
    if (found == names.end() || found->second.count > 1) return std::nullopt;
    return found->second.first;
  }

 private:
  struct Places {
    size_t first;
    size_t count = 0;
  };

  static std::string Loosely(std::string_view name) { return ToLower(Trim(name)); }

  std::unordered_map<std::string, Places> exact_;
  std::unordered_map<std::string, Places> loose_;
};

}  // namespace hbulk
