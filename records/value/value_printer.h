#pragma once

#include <span>

#include "records/habits.h"
#include "records/mapping/mapping.h"
#include "records/text/separators.h"

namespace hbulk {

// The reverse of ValueConverter: prints stored values as fields of delimited text, or as JSON. A
// null value's data() is null. Not thread-safe.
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
  struct Entry {
    std::string_view key;
    std::string_view value;
  };

  // `options` must outlive the printer.
  ValuePrinter(const MappingOptions& options, Style style);

  // Both methods fail if the bytes are not of the type, or could not be read back from this style.
  Status AppendField(const Type& type, bool binary, std::string_view stored, Buffer& out);
  Status AppendMap(const Type& type, const Mapping::DynamicColumn& dynamic,
                   std::span<const Entry> entries, Buffer& out);

 private:
  Status AppendValue(const Type& type, bool binary, std::string_view stored, size_t level,
                     Buffer& out);
  Status AppendCollection(const Type& type, std::string_view stored, size_t level, Buffer& out);
  Status AppendKey(const Type& type, bool binary, std::string_view stored, size_t level,
                   Buffer& out);
  Result<std::string_view> TextOf(const Type& type, bool binary, std::string_view stored);
  Status AppendDelimited(std::string_view text, size_t level, Buffer& out) const;
  Status CheckText(std::string_view text) const;
  void QuoteIfNeeded(size_t start, Buffer& out);

  const MappingOptions& options_;
  const Habits& habits_;
  Style style_;
  Nesting stored_;
  std::array<bool, 256> special_{};  // Bytes that a plain field cannot simply hold.
  bool json_ = false;                // For the field being printed.
  Buffer text_;
};

}  // namespace hbulk
