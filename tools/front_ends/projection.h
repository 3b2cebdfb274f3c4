#pragma once

#include "records/value/schema.h"
#include "tools/front_ends/translation.h"

namespace hbulk {

// Collects the column that each of a source's fields goes to, in any order.
class Projection {
 public:
  explicit Projection(std::span<const Type> fields);

  // Maps a field to `entry`, which is an entry of --columns. Returns false if the field already has
  // a use that cannot be combined with this one; only the row key can be combined with a column.
  bool Send(size_t field, const Type& type, std::string entry);

  // Sets --schema and --columns, after checking them as a job would.
  Status AddTo(PlainCommand& command) const;

 private:
  std::vector<Type> fields_;
  std::vector<std::string> entries_;
  std::string key_;  // The value of --key, if the key's field fills a column too.
};

}  // namespace hbulk
