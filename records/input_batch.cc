#include "records/input_batch.h"

#include "base/errors.h"
#include "base/text.h"
#include "records/habits.h"

namespace hbulk {

void InputBatch::Decode(BatchSink& sink, uint64_t most) {
  sink_ = &sink;
  most_ = most;
  computed_bytes_ = 0;
  counts_ = {};
  bad_.clear();
  bad_rows_.clear();
  line_count_ = DecodeRecords();
}

bool InputBatch::UseMapping(const std::shared_ptr<const Mapping>& mapping) {
  if (mapper_ && &mapper_->mapping() == mapping.get()) return false;
  mapper_.emplace(mapping, settings_.timestamps.job_timestamp);
  computer_.reset();
  if (mapping->computation)
    computer_.emplace(*mapping, mapper_->converter(), settings_.max_record_size);
  return true;
}

Status InputBatch::AddComputed(const InputRecord& record, size_t line) {
  HB_ASSIGN(const InputRecord* const kept, computer_->Apply(record));
  if (kept == nullptr) {
    ++counts_.filtered;
    if (mapper_->converter().TakeAltered()) ++counts_.altered;
    return {};
  }
  // A batch is held whole, and the memory plan expects it to be about as large as its input.
  computed_bytes_ += kept->size - std::min(kept->size, record.size);
  if (computed_bytes_ > settings_.max_record_size + 4 * kMiB)
    return UsageError("--select makes the records many times larger; give more --memory");
  return Map(*kept, line);
}

Status InputBatch::Map(const InputRecord& record, size_t line) {
  HB_TRY(mapper_->Map(record));
  HB_ASSIGN(const size_t size, sink_->AddRecord(mapper_->mapping(), mapper_->record(), line));
  if (size == 0) ++counts_.without_cells;
  if (mapper_->converter().TakeAltered()) ++counts_.altered;
  return size > settings_.max_record_size ? TooLarge() : Status();
}

Status InputBatch::Add(const Cell& cell, size_t line) {
  HB_ASSIGN(const size_t size, sink_->AddCell(cell, line));
  return size > settings_.max_record_size ? TooLarge() : Status();
}

Status InputBatch::TooLarge() {
  too_large_ = true;
  return RecordTooLarge(settings_.max_record_size);
}

bool InputBatch::SetAside(size_t line, std::string_view text, const Status& reason) {
  const bool fatal = std::exchange(too_large_, false) || reason.code() != Status::Code::kBadInput;
  // A chunk can hold so many bad records that their messages would outgrow the memory budget.
  constexpr size_t kMaxReasons = 1000;
  static const Status unexplained = InputError("this is one of many bad records here");
  bad_.push_back({line, text, !fatal && bad_.size() > kMaxReasons ? unexplained : reason, fatal});
  if (mapper_) mapper_->converter().TakeAltered();
  return !fatal && bad_.size() <= settings_.options.max_bad;
}

bool InputBatch::SetRowAside(size_t line, std::span<const Value> row, const Status& reason) {
  std::vector<std::string> texts;
  for (const Value value : row) texts.push_back(value.is_null() ? "\\N" : Escape(value.ToString()));
  return SetAside(line, bad_rows_.emplace_back(Join(texts, "\t")), reason);
}

Status TooManyBadRecords(const Status& reason, const InputOptions& options) {
  std::string_view cure = "That is one more bad record than --max-bad allows.";
  if (options.max_bad == 0) {
    cure = HabitsOf(options.mapping).advise_for_import_tsv
               ? "To skip bad lines as ImportTsv does, give --lenient, or --max-bad N."
               : "To set bad records aside and go on, give --max-bad N.";
  }
  return InputError("{}\n{}", reason.message(), cure);
}

}  // namespace hbulk
