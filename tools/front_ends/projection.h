#pragma once

#include "records/value/schema.h"
#include "tools/front_ends/translation.h"

namespace hbulk {

// Which of a source's fields go where, gathered in any order.
class Projection {
 public:
  explicit Projection(std::span<const Type> fields);

  // `entry` is in the words of --columns. Returns false if the field has a use that cannot be
  // combined with this one.
  bool Send(size_t field, const Type& type, std::string entry);

  // Sets --schema and --columns, after checking them as a job would.
  Status AddTo(PlainCommand& command) const;

 private:
  std::vector<Type> fields_;
  std::vector<std::string> entries_;
  std::string key_;  // In the words of --key, if the key's field fills a column too.
};

}  // namespace hbulk
