#pragma once

#include <memory>
#include <vector>

#include "records/payload/fixed_column_payload.h"

namespace hbulk {

// A value with a name that the mapping does not know.
struct NamedValue {
  std::string_view name;
  std::string_view value;
};

// Applies a mapping to one record after another. Not thread-safe.
class RecordMapper {
 public:
  RecordMapper(std::shared_ptr<const Mapping> mapping, int64_t job_timestamp);

  const Mapping& mapping() const { return *mapping_; }
  ValueConverter& converter() { return converter_; }

  // `fields` must have one entry for each of the mapping's fields. Together with `named` they must
  // take up at most `text_size` bytes. record() then views both arguments and this mapper.
  Status Map(Fields fields, std::span<const NamedValue> named, size_t text_size) {
    if (!verbatim_ || !named.empty()) return MapInFull(fields, named, text_size);
    record_ = {.row = fields[key_field_], .values = fields, .size_bound = text_size};
    return {};
  }

  // Marks which fields the next records have. A null field that is not marked is merely missing, so
  // it deletes nothing.
  void SetGiven(std::span<const uint8_t> given) { given_ = given; }
  const MappedRecord& record() const { return record_; }

 private:
  // A part of bytes_, which moves as it grows.
  struct Span {
    size_t start;
    size_t size;
  };

  // A dynamic cell whose qualifier and value are in bytes_.
  struct PendingCell {
    uint16_t family;
    CellType type;
    Span qualifier;
    Span value;
  };

  Status MapInFull(Fields fields, std::span<const NamedValue> named, size_t text_size);
  Status MapTimestamp(std::string_view text);
  Status MapTtl(std::string_view text);
  Status MapColumns(Fields fields);
  Status MapDynamicColumn(const Mapping::DynamicColumn& dynamic, Fields fields);
  void AddDynamicCell(uint16_t family, std::string_view qualifier, std::string_view value);
  Status ListDynamicCells();
  Status WithFieldName(const Status& status, size_t field) const;
  bool IsMissing(size_t field) const { return !given_.empty() && given_[field] == 0; }
  Span Since(size_t start) const { return {start, bytes_.size() - start}; }
  std::string_view View(Span span) const { return {bytes_.data() + span.start, span.size}; }

  std::shared_ptr<const Mapping> mapping_;
  int64_t job_timestamp_;
  ValueConverter converter_;
  size_t key_field_;
  bool verbatim_key_;  // The row key is one field's text, unchanged.
  bool verbatim_;      // The row key and all values are the fields' text, unchanged.
  std::vector<const Mapping::Column*> typed_columns_;

  std::span<const uint8_t> given_;
  MappedRecord record_;
  Buffer bytes_;
  Buffer named_cell_;
  std::string tags_;
  std::vector<std::string_view> values_;
  std::vector<std::pair<size_t, Span>> converted_;  // By field.
  std::vector<PendingCell> pending_;
  std::vector<MappedRecord::DynamicCell> dynamic_cells_;
};

}  // namespace hbulk
