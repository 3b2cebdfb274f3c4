#pragma once

#include <functional>
#include <string>
#include <vector>

#include "builder/payload/cell_list_payload.h"
#include "builder/payload/fixed_column_payload.h"
#include "records/input_batch.h"

namespace hbulk {

// Takes packed records, from several threads at once and in no particular order. `first_number` is
// the number of packed records that precede `records` in the input.
using RecordSink = std::function<Status(const RecordBuffer& records, uint64_t first_number)>;

// Turns a source's batches into packed records on all threads, and applies --max-bad.
// A record's position is the number of lines before it in all the input.
class RecordReader {
 public:
  // `source` must outlive the reader.
  explicit RecordReader(RecordSource& source)
      : source_(source), cell_list_(source.settings().timestamps) {}

  // Call once.
  Status Run(size_t threads, const RecordSink& sink, const RejectSink& rejects);

  const ReadCounts& counts() const { return counts_; }

  // The codec that packs the records: FixedColumnPayload if the source has a mapping, and otherwise
  // CellListPayload. The sink may call these three methods once it gets a record.
  const PayloadCodec& codec() const;
  std::vector<Family> FamiliesSoFar();
  bool knows_all_families() const { return fixed_columns_ != nullptr; }

  // Call after Run. The report is empty unless the source is text.
  TextReport Report() const;

  // "file, line N" for a record's position.
  std::string Locate(uint64_t position) const;

 private:
  class Slot;

  Status ChooseCodec();
  Status Account(Slot& slot, const RejectSink& rejects);

  RecordSource& source_;
  std::unique_ptr<FixedColumnPayload> fixed_columns_;
  CellListPayload cell_list_;
  ReadCounts counts_;
  uint64_t lines_ = 0;
  uint64_t packed_ = 0;
  size_t order_of_rejects_ = 0;        // See InputBatch::Origin::header_variant.
  std::vector<uint64_t> first_lines_;  // The position at which each file so far starts.
};

}  // namespace hbulk
