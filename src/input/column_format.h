#pragma once

#include "hbulk/input/mapping.h"
#include "hbulk/input/record_format.h"
#include "hbulk/input/record_splitter.h"
#include "hbulk/input/timestamp_rule.h"

namespace hbulk {

// Records whose columns a mapping fixes in advance. The payload is little more than the values:
//
//   [i64 timestamp] | for each column in HBase's order: varint 0 if absent, or size + 1 and the
//   value
class ColumnFormat final : public RecordFormat {
 public:
  ColumnFormat(const Mapping& mapping, const TimestampRule& timestamps);

  // Fails if the cells would get a timestamp that has already expired.
  Status CheckJobTimestamp() const;

  // Adds a record to `out`, unless it has no cells. `mapping` must have the columns of the one
  // given at the start, and `fields` be as many as it expects; their sizes sum to at most
  // `text_size`. Returns the record's weight, and adds nothing if that is over `max_weight`.
  // Thread-safe.
  Result<size_t> Pack(const Mapping& mapping, Fields fields, size_t text_size, uint64_t position,
                      size_t max_weight, RecordBuffer& out) const;

  const std::vector<Family>& families() const override { return families_; }
  void Unpack(Record record, std::vector<RowCell>& cells) const override;
  bool ExpandWholeRows(std::span<const Record> records, std::span<PlainCells> out) const override;

 private:
  struct Column {
    uint16_t family;
    std::string_view qualifier;
    std::string_view key_tail;  // What follows the row in a key, with the job's timestamp.
  };

  template <bool kOwnTimestamps>
  void Expand(Record record, std::span<PlainCells> out) const;

  TimestampRule timestamps_;
  int64_t earliest_ = 0;  // That none of the families has expired.
  bool own_timestamps_;
  std::vector<Family> families_;
  Buffer key_tails_;
  std::vector<Column> columns_;
  std::vector<std::span<const Column>> columns_by_family_;
};

}  // namespace hbulk
