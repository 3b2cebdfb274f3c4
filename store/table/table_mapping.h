#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/table/table.h"

namespace hbulk {

// How a table's rows were made of records: the key's recipe, and each column's type. It is kept as
// JSON in a manifest and in the table's descriptor; docs/mapping.md gives the format, which every
// later release reads.
struct TableMapping {
  static constexpr const char* kAttribute = "HBULK_MAPPING";

  struct Field {
    std::string name;     // Empty if the input gave none.
    std::string type;     // Hive's name for it. Empty for text that is stored as it was written.
    std::string column;   // An entry of --columns without its storage. Empty if it is no column.
    std::string storage;  // What follows '#' in that entry. Empty for text.
  };

  struct KeyPart {
    size_t field = 0;
    bool binary = false;
    uint32_t pad = 0;
    bool reverse = false;
    uint32_t md5 = 0;
  };

  // Returns nothing for an empty text.
  static Result<std::optional<TableMapping>> Parse(std::string_view json);
  static Result<std::optional<TableMapping>> Of(const TableDescriptor& table);
  std::string ToJson() const;

  // The part's entry in --key, with `name` for its field.
  static std::string Spell(const KeyPart& part, std::string_view name);

  std::vector<Field> fields;
  std::vector<KeyPart> key;  // Not empty.
  std::string separator;
  uint32_t salt = 0;
  std::string like;  // The tool that --like named, if any.
  std::string stored_delimiters;
};

// Fails if rows that are made by the mapping `json` would have other keys than the table's rows, or
// store one of the table's columns in another way. Passes if either mapping is unknown.
Status CheckFitsMapping(const TableDescriptor& table, std::string_view json);

}  // namespace hbulk
