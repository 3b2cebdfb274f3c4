#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "records/mapping/record_mapper.h"
#include "records/record_source.h"
#include "records/text/cells_text.h"
#include "records/text/json_fields.h"

namespace hbulk {

struct ReadCounts {
  uint64_t records = 0;
  uint64_t rejected = 0;
  uint64_t without_cells = 0;
  uint64_t altered = 0;          // Records that only --lenient let through.
  uint64_t undivided = 0;        // Records with no delimiter, padded out to the expected fields.
  uint64_t continued_lines = 0;  // Lines that continue a record which began on an earlier line.
};

// Parses and packs the records of one batch after another. A record's position is its line in the
// batch. Each thread needs its own parser.
class BatchParser {
 public:
  struct Bad {
    size_t line;
    std::string_view text;  // Valid until the next batch.
    Status reason;
    bool fatal;  // The job must stop, whatever --max-bad allows.
  };

  // `source` must outlive the parser.
  explicit BatchParser(RecordSource& source) : source_(source), settings_(source.settings()) {}

  // Stops early once the batch has more bad records than the job allows.
  void Parse(InputBatch& batch);

  RecordBuffer& records() { return records_; }
  const ReadCounts& counts() const { return counts_; }
  const std::vector<Bad>& bad() const { return bad_; }
  size_t line_count() const { return line_count_; }

 private:
  void ParseText(InputBatch& batch);
  void ParseRows(InputBatch& batch);
  Status PackDelimited(InputBatch& batch);
  Result<Fields> FitFields(const InputBatch& batch, size_t wanted);
  Status PackJson(const InputBatch& batch);
  Status PackCell(RecordSplitter& records);
  Status Pack(Fields fields, std::span<const NamedValue> named, size_t size, size_t line);
  bool SetRecordAside(const RecordSplitter& records, const Status& reason);
  bool SetAside(size_t line, std::string_view text, Status reason);

  RecordSource& source_;
  const SourceSettings& settings_;
  std::optional<RecordMapper> mapper_;
  std::optional<JsonFields> json_;
  CellsTextParser cell_parser_;
  std::optional<CellListPayload::Packer> cell_packer_;
  std::vector<std::string_view> fields_;
  std::vector<std::string_view> with_folders_;
  std::deque<std::string> bad_rows_;

  RecordBuffer records_;
  ReadCounts counts_;
  std::vector<Bad> bad_;
  bool too_large_ = false;
  // The timestamp field holds numbers, and no option states their unit.
  bool unit_in_doubt_ = false;
  size_t line_count_ = 0;
};

}  // namespace hbulk
