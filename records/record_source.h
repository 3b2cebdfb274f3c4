#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "base/text.h"
#include "hbulk/input_options.h"
#include "hbulk/text_report.h"
#include "records/mapping/mapping.h"
#include "records/mapping/timestamp_rule.h"

namespace hbulk {

class InputBatch;

// What a job tells its source.
struct SourceSettings {
  bool checks_utf8() const { return !SameName(options.text.charset, "binary"); }

  const InputOptions& options;
  TimestampRule timestamps;
  size_t max_record_size = 0;
  std::vector<std::string> table_families;  // See SourceFields.
  // What current_timestamp gives throughout the job.
  int64_t now_millis =
      std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
};

// Where a job's records come from. It settles what their fields mean. Not thread-safe.
class RecordSource {
 public:
  virtual ~RecordSource() = default;

  // Returns an empty batch that fetches from this source, and that the source must outlive.
  virtual std::unique_ptr<InputBatch> NewBatch() = 0;

  // Does some work that a later fetch needs, or returns false. Unlike the other methods, any thread
  // may call it at any time.
  virtual bool ReadAhead() { return false; }

  // "file, line N", with lines counted from 1.
  virtual std::string Place(size_t part, uint64_t line) const = 0;

  // The most memory that the source takes, besides its batches.
  virtual size_t memory() const { return 0; }

  virtual uint64_t total_bytes() const = 0;  // Zero if unknown.

  const SourceSettings& settings() const { return settings_; }
  uint64_t bytes_read() const { return bytes_read_; }

  // The report counts only the lines that are in no batch: titles, headers and skipped lines.
  const TextReport& report() const { return report_; }

  // Null until a mapping has been resolved, and always for the cells format.
  const std::shared_ptr<const Mapping>& first_mapping() const { return first_mapping_; }

 protected:
  explicit RecordSource(SourceSettings settings) : settings_(std::move(settings)) {}

  // The first mapping fixes the columns. A later mapping with other columns is an error.
  Result<std::shared_ptr<const Mapping>> Resolve(const MappingOptions& options,
                                                 SourceFields fields);

  // How the options say that text holds collections.
  Nesting NestingOfText() const;

  std::atomic<uint64_t> bytes_read_ = 0;
  TextReport report_;

 private:
  SourceSettings settings_;
  std::shared_ptr<const Mapping> first_mapping_;
};

}  // namespace hbulk
