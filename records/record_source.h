#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/text.h"
#include "hbulk/input_options.h"
#include "hbulk/text_report.h"
#include "records/payload/cell_list_payload.h"
#include "records/payload/fixed_column_payload.h"

namespace hbulk {

// A field that all records of a file get from a folder named name=value.
struct FolderValue {
  size_t field = 0;
  Buffer text;  // Null unless it has been assigned.
};

// Some whole records, and what a thread needs in order to parse them.
struct InputBatch {
  enum class Kind : uint8_t { kDelimited, kJson, kCells, kRows };

  Kind kind = Kind::kDelimited;
  size_t part = 0;                         // Which of the source's files it is from.
  std::shared_ptr<const Mapping> mapping;  // Null for kCells, and before any record.

  Chunk chunk;
  RecordSplitter records;
  std::optional<std::string> null;
  // The file's header line, or else the line that the schema's names would make. May be null.
  std::shared_ptr<const std::string> header;
  // Zero if the file has the first header's fields in the same order, or has no header. Otherwise
  // it equals `part`.
  size_t header_variant = 0;
  size_t trailing_delimiters = 0;  // How many a record may have after its last field.
  bool quotes_in_doubt = false;    // See TextLayout.
  std::shared_ptr<const std::vector<FolderValue>> folder_values;  // By field; null if none.

  // For kRows, chunk.text holds the values end to end, and `value_sizes` has each size or kNull.
  static constexpr uint32_t kNull = UINT32_MAX;
  Array<uint32_t> value_sizes;
  std::vector<bool> raw_fields;  // By field: whether it holds bytes, which need not be UTF-8.
};

// What a job tells its source.
struct SourceSettings {
  const InputOptions& options;
  TimestampRule timestamps;
  size_t max_record_size = 0;
  std::vector<std::string> table_families;  // See SourceFields.
};

// Where a job's records come from. It settles what their fields mean. Not thread-safe.
class RecordSource {
 public:
  virtual ~RecordSource() = default;

  // Returns false at the end.
  virtual Result<bool> Next(InputBatch& batch) = 0;

  // "file, line N", with lines counted from 1.
  virtual std::string Place(size_t part, uint64_t line) const = 0;

  virtual uint64_t total_bytes() const = 0;  // Zero if unknown.

  const SourceSettings& settings() const { return settings_; }
  uint64_t bytes_read() const { return bytes_read_; }
  bool checks_utf8() const { return !SameName(settings_.options.text.charset, "binary"); }

  // The report counts only the lines that are in no batch: titles, headers and skipped lines.
  const TextReport& report() const { return report_; }

  // A batch with a mapping is packed by FixedColumnPayload, and any other by CellListPayload.
  const FixedColumnPayload* fixed_column_payload() const { return fixed_column_payload_.get(); }
  CellListPayload& cell_list_payload() { return cell_list_payload_; }

  // The codec in use. Valid once a batch with records has been returned.
  const PayloadCodec& format() const {
    return fixed_column_payload_ ? static_cast<const PayloadCodec&>(*fixed_column_payload_)
                                 : cell_list_payload_;
  }

  // Thread-safe, once a batch with records has been returned.
  std::vector<Family> FamiliesSoFar() {
    return fixed_column_payload_ ? fixed_column_payload_->families()
                                 : cell_list_payload_.FamiliesSoFar();
  }

  // Null until a mapping has been resolved, and always for the cells format.
  const Mapping* first_mapping() const { return first_mapping_.get(); }

 protected:
  explicit RecordSource(SourceSettings settings)
      : settings_(std::move(settings)), cell_list_payload_(settings_.timestamps) {}

  // The first mapping fixes the columns. A later mapping with other columns is an error.
  Result<std::shared_ptr<const Mapping>> Resolve(const MappingOptions& options,
                                                 SourceFields fields);

  // How the options say that text holds collections.
  Nesting NestingOfText() const;

  uint64_t bytes_read_ = 0;
  TextReport report_;

 private:
  SourceSettings settings_;
  std::shared_ptr<const Mapping> first_mapping_;
  std::unique_ptr<FixedColumnPayload> fixed_column_payload_;
  CellListPayload cell_list_payload_;
};

}  // namespace hbulk
