#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hbulk/cell.h"
#include "records/mapping/record_mapper.h"
#include "records/record_source.h"

namespace hbulk {

struct ReadCounts {
  uint64_t records = 0;
  uint64_t rejected = 0;
  uint64_t without_cells = 0;
  uint64_t filtered = 0;
  uint64_t altered = 0;          // Records that only --lenient let through.
  uint64_t undivided = 0;        // Records with no delimiter, padded out to the expected fields.
  uint64_t continued_lines = 0;  // Lines that continue a record which began on an earlier line.
};

// Takes what a batch decodes. `line` counts from the start of the batch. Both methods return the
// size of the cells, and take nothing if that size is over the job's limit for a record.
class BatchSink {
 public:
  virtual ~BatchSink() = default;
  virtual Result<size_t> AddRecord(const Mapping& mapping, const MappedRecord& record,
                                   size_t line) = 0;
  virtual Result<size_t> AddCell(const Cell& cell, size_t line) = 0;
};

// Some whole records of a source, with the decoder for the source's format. A batch is filled and
// decoded again and again. A source's batches fetch one at a time, but may all decode at once.
class InputBatch {
 public:
  // What Fetch knows of the records before they are decoded.
  struct Origin {
    size_t bytes = 0;          // The memory that the fetched records take.
    size_t part = 0;           // Which of the source's files the records are from.
    size_t lines_skipped = 0;  // Before the first record.
    // The file's header line, or else the line that the schema's names would make. May be null.
    std::shared_ptr<const std::string> header;
    // Zero if the file has the first header's fields in the same order, or has no header. Otherwise
    // it equals `part`.
    size_t header_variant = 0;
    Status fault;  // Why the file cannot be read past these records.
  };

  struct BadRecord {
    size_t line;
    std::string_view text;  // Valid until the next Fetch.
    Status reason;
    bool fatal;  // The job must stop, whatever --max-bad allows.
  };

  virtual ~InputBatch() = default;

  // Takes the source's next records, and leaves all other work to Decode. Returns false at the end.
  virtual Result<bool> Fetch() = 0;
  const Origin& origin() const { return origin_; }

  // Stops early once the batch has more bad records than the job allows, or has kept `most`
  // records.
  void Decode(BatchSink& sink, uint64_t most = UINT64_MAX);
  const ReadCounts& counts() const { return counts_; }
  const std::vector<BadRecord>& bad() const { return bad_; }
  size_t line_count() const { return line_count_; }

 protected:
  // `settings` must outlive the batch.
  explicit InputBatch(const SourceSettings& settings) : settings_(settings) {}

  // Calls Add or SetAside for each record until is_full(), and returns the number of lines.
  virtual size_t DecodeRecords() = 0;
  bool is_full() const { return counts_.records - counts_.filtered - bad_.size() >= most_; }

  // Sets the mapping that Add applies. Returns false if that mapping is in use already.
  bool UseMapping(const std::shared_ptr<const Mapping>& mapping);
  RecordMapper& mapper() { return *mapper_; }

  Status Add(const InputRecord& record, size_t line) {
    return computer_ ? AddComputed(record, line) : Map(record, line);
  }
  Status Add(const Cell& cell, size_t line);
  // Returns the error for a record over the job's limit, which SetAside then counts as fatal.
  Status TooLarge();
  // Returns whether to go on.
  bool SetAside(size_t line, std::string_view text, const Status& reason);
  // As SetAside, for a record that has no text of its own.
  bool SetRowAside(size_t line, std::span<const Value> row, const Status& reason);

  const SourceSettings& settings_;
  Origin origin_;
  ReadCounts counts_;

 private:
  Status AddComputed(const InputRecord& record, size_t line);
  Status Map(const InputRecord& record, size_t line);

  BatchSink* sink_ = nullptr;
  uint64_t most_ = UINT64_MAX;
  std::optional<RecordMapper> mapper_;
  std::optional<RecordComputer> computer_;
  size_t computed_bytes_ = 0;
  std::vector<BadRecord> bad_;
  std::deque<std::string> bad_rows_;
  size_t line_count_ = 0;
  bool too_large_ = false;
};

// Takes each bad record, whole and in input order, with a reason that names its file and line. When
// a record's file orders its fields differently from the previous bad record's, the sink first gets
// that file's header, with an empty reason.
using RejectSink = std::function<Status(std::string_view record, std::string_view reason)>;

// The error for the bad record that --max-bad no longer allows.
Status TooManyBadRecords(const Status& reason, const InputOptions& options);

}  // namespace hbulk
