#pragma once

#include <map>

#include "hbulk/input/schema.h"
#include "hbulk/tools/front_ends/script.h"
#include "hbulk/tools/front_ends/translation.h"

namespace hbulk {

// What a CREATE TABLE says.
struct HiveTable {
  enum class Kind : uint8_t { kText, kHBase, kOther };

  // `name` is DATABASE.TABLE. Reports the errors that Hive finds in a mapping to HBase.
  static Result<HiveTable> Define(const std::string& name, const Syntax& create);

  std::string Property(const std::string& key, std::string_view fallback = "") const;
  // For a text table, how its files are written.
  void SetTextOptions(PlainCommand& command) const;
  // For a table in HBase, how it holds values.
  void SetStorageOptions(PlainCommand& command) const;

  Kind kind = Kind::kOther;
  std::string name;
  bool external = false;
  std::vector<Type> columns;
  std::map<std::string, std::string> properties;

  // Of a text table. Its files are under `location` if that is given or nothing is loaded.
  std::optional<std::string> location;
  std::vector<std::string> loaded;

  // Of a table in HBase.
  std::string hbase_name;
  std::vector<std::string> entries;  // For each column, in the words of --columns.
  std::vector<std::string> families;
};

}  // namespace hbulk
