#pragma once

#include <span>

#include "records/mapping/mapping.h"
#include "records/value/value.h"

namespace hbulk {

// The values of some rows that a database or Spark sends, row by row.
class QueryRows {
 public:
  // `mapping` may be null, and must otherwise outlive the rows.
  explicit QueryRows(const Mapping* mapping = nullptr) : mapping_(mapping) { bytes_.Room(0); }

  void Clear() {
    bytes_.Clear();
    values_.Clear();
    numbers_ = 0;
    text_end_ = 0;
  }

  // Adds text or raw bytes.
  void AddText(std::string_view text) {
    bytes_.Append(text);
    EndText();
  }
  // Text can also be appended to bytes() in pieces. EndText then makes the pieces one value.
  Buffer& bytes() { return bytes_; }
  std::string_view open_text() const { return bytes_.view().substr(text_end_); }
  void EndText() {
    values_.Push(Value::Text(open_text()));
    text_end_ = bytes_.size();
  }
  void AddNull() { values_.Push({}); }
  // Adds a number or a boolean.
  void AddNumber(Value value) {
    values_.Push(value);
    ++numbers_;
  }

  // Whether the column is stored without being printed, so that a database can spare its own text.
  bool Takes(size_t column, Value::Kind kind) const {
    return mapping_ != nullptr && mapping_->Takes(column, kind);
  }

  size_t value_count() const { return values_.size(); }
  size_t data_size() const { return bytes_.size() + sizeof(int64_t) * numbers_; }
  size_t memory() const { return bytes_.size() + sizeof(Value) * values_.size(); }

  // Returns all the values, which are valid until the next change. The bytes may have moved as they
  // grew, so only now do the values get their addresses.
  std::span<const Value> Finish() {
    const char* next = bytes_.data();
    for (Value& value : values_) {
      if (!value.is_text() || value.is_null()) continue;
      value = Value::Text({next, value.text().size()});
      next += value.text().size();
    }
    return values_;
  }

 private:
  const Mapping* mapping_;
  Buffer bytes_;
  Array<Value> values_;
  size_t numbers_ = 0;
  size_t text_end_ = 0;  // Where the last whole value ends in `bytes_`.
};

}  // namespace hbulk
