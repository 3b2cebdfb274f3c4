// The names and marks of the tables that --atomic and --replace fill and then clone.
#pragma once

#include "base/random_name.h"
#include "store/table/table.h"

namespace hbulk {

// A temporary table has this attribute, set to its own qualifier. The clone inherits it, which
// tells the clone from a table that somebody else has made.
inline constexpr const char* kTemporaryTableMark = "HBULK_ATOMIC";
inline constexpr size_t kTemporaryTableIdSize = 12;

inline TableName NameTemporaryTable(const TableName& table) {
  return {table.name_space,
          table.qualifier + "_hbulk_" + RandomName().substr(0, kTemporaryTableIdSize)};
}

inline bool IsTemporaryTableOf(const TableName& table, const TableName& other) {
  const std::string prefix = table.qualifier + "_hbulk_";
  return other.qualifier.starts_with(prefix) &&
         other.qualifier.size() == prefix.size() + kTemporaryTableIdSize;
}

inline bool IsCloneOf(const TableDescriptor& table, const TableName& temporary) {
  return table.attributes.Get(kTemporaryTableMark) == temporary.qualifier;
}

}  // namespace hbulk
