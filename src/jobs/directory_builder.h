#pragma once

#include <memory>
#include <optional>

#include "hbulk/base/stopwatch.h"
#include "hbulk/input/timestamp_rule.h"
#include "hbulk/jobs/memory_plan.h"
#include "hbulk/jobs/row_merger.h"
#include "hbulk/sort/key_sampler.h"
#include "hbulk/store/output_directory.h"

namespace hbulk {

// Packed records in any order go in, and a committed output directory comes out. This is the one
// data path behind Build and BulkWriter. Destroying it before Finish leaves nothing behind.
class DirectoryBuilder {
 public:
  // Checks all that can be checked before any record is read.
  static Result<std::unique_ptr<DirectoryBuilder>> Start(OutputOptions options,
                                                         const CellPolicy& policy,
                                                         std::span<const FileStatus> inputs,
                                                         bool reads_database = false);

  const MemoryPlan& memory() const { return memory_; }
  const TimestampRule& timestamps() const { return timestamps_; }

  // Fails if the file settings do not suit one of these or, if these are all, name another.
  Status CheckFamilies(std::span<const Family> families, bool are_all) const;

  // As RecordSink, for records that are packed in `format`.
  Status Add(const RecordBuffer& records, uint64_t first_number, const RecordFormat& format);

  // `summary` brings the counts of reading.
  Result<BuildSummary> Finish(const RecordFormat& format, const Locator& locate,
                              BuildSummary summary);

 private:
  DirectoryBuilder(OutputOptions options, Duplicates duplicates, TimestampRule timestamps,
                   bool reads_database);

  Status Write(SortedReader& reader, const RecordFormat& format, const Locator& locate,
               BuildSummary& summary);

  Stopwatch clock_;
  PipelineTimes times_before_ = ThisThreadsPipelineTimes();
  OutputOptions options_;
  Duplicates duplicates_;
  TimestampRule timestamps_;
  MemoryPlan memory_;
  std::unique_ptr<OutputDirectory> output_;  // Null in a dry run.
  Sorter sorter_;
  std::optional<KeySampler> sampler_;
};

Result<TimestampRule> MakeTimestampRule(const CellPolicy& policy);

}  // namespace hbulk
