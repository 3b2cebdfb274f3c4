#pragma once

#include <array>

#include "records/text/separators.h"
#include "records/value/nesting.h"

namespace hbulk {

// Prints what ValueDecoder returns as fields of delimited text, or as JSON. Not thread-safe.
class ValuePrinter {
 public:
  struct Style {
    bool json = false;
    bool json_collections = false;  // In delimited text, as Hive prints a query's result.
    Dialect dialect;
    Nesting nesting;
    std::optional<std::string> null;
    bool any_bytes = false;  // Delimited text may hold NULs, and need not be UTF-8.
  };

  explicit ValuePrinter(Style style);

  const Style& style() const { return style_; }

  // Fails if the value could not be read back from this style.
  Status AppendField(const Type& type, Value value, Buffer& out);
  // As AppendField, for a map that holds a family's cells. Such a map is never null.
  Status AppendFamily(const Type& type, Value map, Buffer& out);

 private:
  Status AppendValue(const Type& type, Value value, size_t level, Buffer& out);
  Status AppendCollection(const Type& type, Value collection, size_t level, Buffer& out);
  Status AppendKey(const Type& type, Value key, size_t level, Buffer& out);
  std::string_view TextOf(Value scalar);
  Status AppendDelimited(std::string_view text, size_t level, Buffer& out) const;
  Status CheckText(std::string_view text) const;
  void QuoteIfNeeded(size_t start, Buffer& out);

  Style style_;
  std::array<bool, 256> special_{};  // Bytes that a plain field cannot simply hold.
  bool json_ = false;                // For the field being printed.
  Buffer text_;
};

}  // namespace hbulk
