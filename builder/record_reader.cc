#include "builder/record_reader.h"

#include <algorithm>
#include <optional>

#include "base/context.h"
#include "base/errors.h"
#include "base/pipeline.h"
#include "base/text.h"

namespace hbulk {

// A batch on its way through the pipeline, and the records that are packed from it.
class RecordReader::Slot final : public BatchSink {
 public:
  explicit Slot(RecordReader& reader)
      : batch(reader.source_.NewBatch()),
        reader_(reader),
        max_size_(reader.source_.settings().max_record_size),
        cells_(reader.cell_list_) {}

  void Pack(uint64_t most) {
    records.Clear(8 * Chunk::kSize);
    batch->Decode(*this, most);
    cells_.Flush(records);
  }

  Result<size_t> AddRecord(const Mapping& mapping, const MappedRecord& record,
                           size_t line) override {
    return reader_.fixed_columns_->Pack(mapping, record, line, max_size_, records);
  }

  Result<size_t> AddCell(const Cell& cell, size_t line) override {
    const size_t weight = CellListPayload::Weight(cell);
    if (weight <= max_size_) HB_TRY(cells_.Add(cell, line, records));
    return weight;
  }

  std::unique_ptr<InputBatch> batch;
  RecordBuffer records;
  uint64_t first_line = 0;
  uint64_t first_number = 0;

 private:
  RecordReader& reader_;
  size_t max_size_;
  CellListPayload::Packer cells_;
};

const PayloadCodec& RecordReader::codec() const {
  if (fixed_columns_ != nullptr) return *fixed_columns_;
  return cell_list_;
}

std::vector<Family> RecordReader::FamiliesSoFar() {
  return fixed_columns_ != nullptr ? fixed_columns_->families() : cell_list_.FamiliesSoFar();
}

// A source may learn its mapping from any batch, such as the first batch that has a header.
Status RecordReader::ChooseCodec() {
  if (fixed_columns_ != nullptr || source_.first_mapping() == nullptr) return {};
  HB_ASSIGN(fixed_columns_,
            FixedColumnPayload::Create(*source_.first_mapping(), source_.settings().timestamps));
  return {};
}

Status RecordReader::Run(size_t threads, const RecordSink& sink, const RejectSink& rejects) {
  HB_TRY(ChooseCodec());
  // With a limit, each batch must know how many records the earlier batches have kept.
  const std::optional<uint64_t> limit = source_.settings().options.limit;
  if (limit) threads = 1;
  const auto records_left = [&] {
    return limit ? *limit - (counts_.records - counts_.filtered - counts_.rejected) : UINT64_MAX;
  };
  bool has_started = false;  // Even a limit of zero needs the first batch, for its header.
  Pipeline pipeline(threads, 4 * threads * Chunk::kSize);
  std::vector<std::optional<Slot>> slots(pipeline.slots());
  const uint64_t total_bytes = source_.total_bytes();
  pipeline.SetReadAhead([&] { return source_.ReadAhead(); });
  pipeline.SetSource([&](size_t slot) -> Result<size_t> {
    if (std::exchange(has_started, true) && records_left() == 0) return 0;
    if (!slots[slot]) slots[slot].emplace(*this);
    HB_ASSIGN(const bool more, slots[slot]->batch->Fetch());
    HB_TRY(ChooseCodec());
    ReportProgress({"reading", source_.bytes_read(), total_bytes});
    if (!more) return 0;
    // A huge record is held several times over: as text, as marks, packed and while it is spilled.
    const size_t size = slots[slot]->batch->origin().bytes;
    return size > 4 * Chunk::kSize ? 4 * size : size + 1;
  });
  pipeline.AddParallel([&](size_t slot) {
    slots[slot]->Pack(records_left());
    return Status();
  });
  pipeline.AddInOrder([&](size_t slot) { return Account(*slots[slot], rejects); });
  pipeline.AddParallel([&](size_t number) -> Status {
    Slot& slot = *slots[number];
    slot.records.ShiftPositions(slot.first_line);
    HB_TRY(sink(slot.records, slot.first_number));
    // A huge record must not leave huge buffers in every slot that one passes through.
    if (slot.batch->origin().bytes > 4 * Chunk::kSize) slots[number].reset();
    return {};
  });
  HB_TRY(pipeline.Run());
  if (counts_.records == 0 || counts_.undivided < counts_.records) return {};
  return InputError(
      "no record has more than one field; name the input's delimiter, with --delimiter or in the "
      "script");
}

Status RecordReader::Account(Slot& slot, const RejectSink& rejects) {
  const InputBatch& batch = *slot.batch;
  const InputBatch::Origin& origin = batch.origin();
  const uint64_t max_bad = source_.settings().options.max_bad;
  first_lines_.resize(origin.part + 1, lines_);
  slot.first_line = lines_ + origin.lines_skipped;
  slot.first_number = std::exchange(packed_, packed_ + slot.records.size());
  lines_ = slot.first_line + batch.line_count();
  counts_.records += batch.counts().records;
  counts_.without_cells += batch.counts().without_cells;
  counts_.filtered += batch.counts().filtered;
  counts_.altered += batch.counts().altered;
  counts_.undivided += batch.counts().undivided;
  counts_.continued_lines += batch.counts().continued_lines;

  for (const InputBatch::BadRecord& bad : batch.bad()) {
    const Status reason = bad.reason.Within(Locate(slot.first_line + bad.line));
    if (bad.fatal) return reason;
    if (++counts_.rejected > max_bad) return TooManyBadRecords(reason, source_.settings().options);
    if (origin.header != nullptr && origin.header_variant != order_of_rejects_) {
      order_of_rejects_ = origin.header_variant;
      HB_TRY(rejects(*origin.header, ""));
    }
    HB_TRY(rejects(bad.text, reason.message()));
  }
  if (!origin.fault.ok()) return origin.fault.Within(Locate(lines_));
  if (lines_ > Record::kMaxPosition) {
    return InputError("the input has over {} lines; build it in parts",
                      FormatCount(Record::kMaxPosition));
  }
  return {};
}

TextReport RecordReader::Report() const {
  TextReport report = source_.report();
  if (source_.settings().options.paths.empty()) return report;
  TextReport::Lines& lines = report.lines;
  lines.read = lines_;
  lines.continued = counts_.continued_lines;
  lines.blank =
      lines_ - counts_.records - lines.continued - lines.headers - lines.titles - lines.skipped;
  return report;
}

std::string RecordReader::Locate(uint64_t position) const {
  const size_t part = std::ranges::upper_bound(first_lines_, position) - first_lines_.begin() - 1;
  return source_.Place(part, position - first_lines_[part] + 1);
}

}  // namespace hbulk
