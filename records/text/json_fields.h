#pragma once

#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "records/mapping/mapping.h"

namespace hbulk {

// Turns JSON objects into a mapping's fields. Numbers stay as written. An object or an array stays
// JSON, unless its field's type is a collection, in which case it becomes Value::Members.
// Not thread-safe.
class JsonFields {
 public:
  // Returns the names in one object, in order. `line` must be padded, as it must for Parse.
  static Result<std::vector<std::string>> NamesIn(std::string_view line);

  // `mapping` and `converter` must outlive this.
  JsonFields(const Mapping& mapping, ValueConverter& converter);
  ~JsonFields();

  // Parses one object. What record() returns is valid until the next call.
  Status Parse(std::string_view line);

  // Sets a field to the value from a name=value folder. Fails if the object has a different value.
  Status Supply(size_t field, std::string_view value);

  InputRecord record() const;

 private:
  class Parser;

  std::unique_ptr<Parser> parser_;
};

// Looks for signs that the first member of the first object is not the row key.
class ImpliedKeyCheck {
 public:
  // `names` are the first object's. Fails if a later member is named like a key, such as "id", and
  // the first member is not.
  Status Start(std::span<const std::string> names);

  // Whether Add needs more objects. It needs none if the first member is named like a key.
  bool is_open() const { return !name_.empty() && seen_.size() < kSampledObjects; }

  // Moves through `records`, and fails at an object that repeats a value of the first member.
  Status Add(RecordSplitter& records);

 private:
  static constexpr size_t kSampledObjects = 1000;

  Status Ask(std::string_view reason) const;

  std::string name_;
  std::unordered_set<size_t> seen_;  // The hashes of the first member's values.
};

// Whether the text is a number as JSON writes it.
bool IsJsonNumber(std::string_view text);

}  // namespace hbulk
