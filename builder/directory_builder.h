#pragma once

#include <memory>
#include <optional>

#include "base/memory_plan.h"
#include "base/pipeline.h"
#include "base/stopwatch.h"
#include "builder/row_merger.h"
#include "records/mapping/timestamp_rule.h"
#include "sort/key_sampler.h"
#include "store/write/output.h"

namespace hbulk {

// Packed records in any order go in, and a committed output directory comes out. This is the one
// data path behind Build and BulkWriter. Destroying it before Finish leaves nothing behind.
class DirectoryBuilder {
 public:
  // `options` must have been through PrepareOutput, which returned `output`.
  DirectoryBuilder(OutputOptions options, Duplicates duplicates, TimestampRule timestamps,
                   std::unique_ptr<Output> output);

  const MemoryPlan& memory() const { return memory_; }
  const TimestampRule& timestamps() const { return timestamps_; }

  // Takes the memory of a source from the sorter's. Call it before any Add.
  void LeaveMemory(size_t source_bytes) { sorter_.emplace(memory_.main_sorter(source_bytes)); }

  // Fails if the file settings are invalid for one of `families`, or need too much memory. If
  // `are_all` says that the data has no other family, also fails if a setting names another.
  Status CheckFamilies(std::span<const Family> families, bool are_all) const;

  // As RecordSink, for records that are packed in `format`.
  Status Add(const RecordBuffer& records, uint64_t first_number, const PayloadCodec& format);

  // Sorts, writes and commits the output. `summary` comes in with the counts from reading the
  // input, and is returned complete.
  Result<BuildSummary> Finish(const PayloadCodec& format, const Locator& locate,
                              BuildSummary summary);

 private:
  Status ChooseSplits(std::vector<std::string>& splits);
  Status Write(SortedReader& reader, const PayloadCodec& format, const Locator& locate,
               BuildSummary& summary);

  Stopwatch clock_;
  PipelineTimes times_before_ = ThisThreadsPipelineTimes();
  OutputOptions options_;
  Duplicates duplicates_;
  TimestampRule timestamps_;
  MemoryPlan memory_;
  std::unique_ptr<Output> output_;  // Null in a dry run.
  std::optional<Sorter> sorter_;    // Always set.
  std::optional<KeySampler> sampler_;
};

Result<TimestampRule> MakeTimestampRule(const CellPolicy& policy);

}  // namespace hbulk
