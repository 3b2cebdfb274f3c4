#pragma once

#include <optional>
#include <string_view>

#include "hbulk/cell.h"

namespace hbulk {

// What a cell of a MOB family holds in place of a large value. The cell with the value has the same
// key, and is in a MOB file.
struct MobReference {
  static std::optional<MobReference> Of(std::string_view value, std::string_view tags) {
    constexpr size_t kLengthSize = 4;  // The value starts with the length of the real one.
    bool is_reference = false;
    std::string_view table;
    while (const std::optional<Tag> tag = TakeTag(tags)) {
      is_reference |= tag->type == Tag::kMobReference;
      if (tag->type == Tag::kMobTable) table = tag->value;
    }
    if (!is_reference) return std::nullopt;
    return MobReference{table, value.substr(std::min(kLengthSize, value.size()))};
  }

  std::string_view table;  // The table that wrote the file. A clone's references name its source.
  std::string_view file;
};

}  // namespace hbulk
