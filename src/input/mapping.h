#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hbulk/base/status.h"
#include "hbulk/input/options.h"

namespace hbulk {

// What becomes of each field of a record.
struct Mapping {
  static constexpr size_t kMaxFields = 100000;

  struct Column {
    std::string family;
    std::string qualifier;
    size_t field = 0;
  };

  // `names` is the header, or empty if there is none.
  static Result<Mapping> Resolve(const MappingOptions& options, std::span<const std::string> names);

  // In the words of --columns.
  std::string Describe() const;

  // Whether the two make the same cells, whatever the order of their fields.
  bool HasColumnsOf(const Mapping& other) const;

  size_t field_count = 0;
  size_t key_field = 0;
  std::optional<size_t> timestamp_field;
  std::vector<Column> columns;  // In HBase's order. There is at least one, and no two are equal.
  bool skip_empty = false;
};

}  // namespace hbulk
