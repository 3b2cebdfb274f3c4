#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hbulk/status.h"

namespace hbulk {

// One of Hive's types.
struct Type {
  enum class Kind : uint8_t {
    kString,
    kChar,
    kVarchar,
    kBinary,
    kBoolean,
    kInteger,
    kFloat,
    kDecimal,
    kDate,
    kTimestamp,
    kArray,
    kMap,
    kStruct,
  };

  // The deepest nesting. Hive has a separator for each level. A map takes two levels: one between
  // its entries, and one between a key and its value.
  static constexpr size_t kMaxLevels = 7;

  bool is_collection() const { return kind >= Kind::kArray; }
  bool is_text() const { return kind <= Kind::kVarchar; }
  bool is_number() const { return kind >= Kind::kInteger && kind <= Kind::kDecimal; }
  bool is_time() const { return kind == Kind::kDate || kind == Kind::kTimestamp; }
  std::string ToString() const;

  Kind kind = Kind::kString;
  // In bytes for an integer or a float, characters for text, digits for a decimal.
  uint32_t size = 0;
  uint32_t scale = 0;
  std::vector<Type> members;  // An array's element; a map's key and value; or a struct's.
  std::string name;           // If it is a field's, or a struct member's.
  uint32_t read_size = 0;  // If not zero, the text is first read as an integer of this many bytes.
  bool is_bare = false;    // The schema gives only the field's name.
};

// "id int, `full name` string, tags map<string,int>". A field without a type is a string.
Result<std::vector<Type>> ParseSchema(std::string_view text);

// One type, such as "decimal(7,2)".
Result<Type> ParseType(std::string_view text);

}  // namespace hbulk
