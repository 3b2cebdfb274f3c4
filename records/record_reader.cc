#include "records/record_reader.h"

#include <algorithm>
#include <optional>

#include "base/errors.h"
#include "base/pipeline.h"
#include "base/text.h"
#include "records/habits.h"

namespace hbulk {

struct RecordReader::Slot {
  explicit Slot(RecordSource& source) : parser(source) {}

  InputBatch batch;
  BatchParser parser;
  uint64_t first_line = 0;
  uint64_t first_number = 0;
};

Status TooManyBadRecords(const Status& reason, const InputOptions& options) {
  std::string_view cure = "That is one more bad record than --max-bad allows.";
  if (options.max_bad == 0) {
    cure = HabitsOf(options.mapping).advise_for_import_tsv
               ? "To skip bad lines as ImportTsv does, give --lenient, or --max-bad N."
               : "To set bad records aside and go on, give --max-bad N.";
  }
  return InputError("{}\n{}", reason.message(), cure);
}

Status RecordReader::Run(size_t threads, const RecordSink& sink, const RejectSink& rejects,
                         const ProgressCallback& progress) {
  Pipeline pipeline(threads, 4 * threads * Chunk::kSize);
  std::vector<std::optional<Slot>> slots(pipeline.slots());
  const uint64_t total_bytes = source_.total_bytes();
  pipeline.SetSource([&](size_t slot) -> Result<size_t> {
    if (!slots[slot]) slots[slot].emplace(source_);
    HB_ASSIGN(const bool more, source_.Next(slots[slot]->batch));
    if (progress) progress({"reading", source_.bytes_read(), total_bytes});
    if (!more) return 0;
    // A huge record is held several times over: as text, as marks, packed and while it is spilled.
    const size_t size = slots[slot]->batch.chunk.text.size();
    return size > 4 * Chunk::kSize ? 4 * size : size + 1;
  });
  pipeline.AddParallel([&](size_t slot) {
    slots[slot]->parser.Parse(slots[slot]->batch);
    return Status();
  });
  pipeline.AddInOrder([&](size_t slot) { return Account(*slots[slot], rejects); });
  pipeline.AddParallel([&](size_t number) -> Status {
    Slot& slot = *slots[number];
    slot.parser.records().ShiftPositions(slot.first_line);
    HB_TRY(sink(slot.parser.records(), slot.first_number));
    // A huge record must not leave huge buffers in every slot that one passes through.
    if (slot.batch.chunk.text.size() > 4 * Chunk::kSize) slots[number].reset();
    return {};
  });
  HB_TRY(pipeline.Run());
  if (counts_.records == 0 || counts_.undivided < counts_.records) return {};
  return InputError(
      "no record has more than one field; name the input's delimiter, with --delimiter or in the "
      "script");
}

Status RecordReader::Account(Slot& slot, const RejectSink& rejects) {
  const Chunk& chunk = slot.batch.chunk;
  BatchParser& parser = slot.parser;
  const uint64_t max_bad = source_.settings().options.max_bad;
  first_lines_.resize(slot.batch.part + 1, lines_);
  slot.first_line = lines_ + chunk.lines_skipped;
  slot.first_number = std::exchange(packed_, packed_ + parser.records().size());
  lines_ = slot.first_line + parser.line_count();
  counts_.records += parser.counts().records;
  counts_.without_cells += parser.counts().without_cells;
  counts_.altered += parser.counts().altered;
  counts_.undivided += parser.counts().undivided;
  counts_.continued_lines += parser.counts().continued_lines;

  for (const BatchParser::Bad& bad : parser.bad()) {
    const Status reason = bad.reason.Within(Locate(slot.first_line + bad.line));
    if (bad.fatal) return reason;
    if (++counts_.rejected > max_bad) return TooManyBadRecords(reason, source_.settings().options);
    const InputBatch& batch = slot.batch;
    if (batch.header != nullptr && batch.header_variant != order_of_rejects_) {
      order_of_rejects_ = batch.header_variant;
      HB_TRY(rejects(*batch.header, ""));
    }
    HB_TRY(rejects(bad.text, reason.message()));
  }
  if (!chunk.fault.ok()) return chunk.fault.Within(Locate(lines_));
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
