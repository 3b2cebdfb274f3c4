#include "builder/payload/column_dictionary.h"

#include "base/hash.h"

namespace hbulk {

std::optional<uint16_t> ColumnDictionary::Add(uint16_t family_number, std::string_view family,
                                              std::string_view qualifier) {
  auto column =
      std::make_unique<Column>(Buffer(), qualifier.size(), Hash(qualifier), family_number);
  column->name.AppendBig<uint8_t>(family.size());
  column->name.Append(family);
  column->name.Append(qualifier);
  const std::lock_guard lock(mutex_);
  if (const auto found = numbers_.find(column->name.view()); found != numbers_.end())
    return found->second;
  const size_t number = numbers_.size();
  if (number == kCapacity) return std::nullopt;
  numbers_.emplace(column->name.view(), number);
  columns_[number] = std::move(column);
  return number;
}

}  // namespace hbulk
