#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hbulk/progress.h"
#include "records/batch_parser.h"

namespace hbulk {

// Takes packed records, from several threads at once and in no particular order. `first_number` is
// the number of packed records that precede `records` in the input.
using RecordSink = std::function<Status(const RecordBuffer& records, uint64_t first_number)>;

// Takes each bad record, whole and in input order, with a reason that names its file and line. When
// a record's file orders its fields differently from the previous bad record's, the sink first gets
// that file's header, with an empty reason.
using RejectSink = std::function<Status(std::string_view record, std::string_view reason)>;

// The error for the bad record that --max-bad no longer allows.
Status TooManyBadRecords(const Status& reason, const InputOptions& options);

// Turns a source's batches into packed records on all threads, and applies --max-bad.
// A record's position is the number of lines before it in all the input.
class RecordReader {
 public:
  // `source` must outlive the reader.
  explicit RecordReader(RecordSource& source) : source_(source) {}

  // Call once.
  Status Run(size_t threads, const RecordSink& sink, const RejectSink& rejects,
             const ProgressCallback& progress);

  const ReadCounts& counts() const { return counts_; }

  // Call after Run. The report is empty unless the source is text.
  TextReport Report() const;

  // "file, line N" for a record's position.
  std::string Locate(uint64_t position) const;

 private:
  struct Slot;

  Status Account(Slot& slot, const RejectSink& rejects);

  RecordSource& source_;
  ReadCounts counts_;
  uint64_t lines_ = 0;
  uint64_t packed_ = 0;
  size_t order_of_rejects_ = 0;        // See InputBatch::header_variant.
  std::vector<uint64_t> first_lines_;  // The position at which each file so far starts.
};

}  // namespace hbulk
