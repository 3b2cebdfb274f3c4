#include "hbulk/input/text_reader.h"

#include <algorithm>

#include "hbulk/base/errors.h"
#include "hbulk/base/pipeline.h"
#include "hbulk/base/text.h"
#include "hbulk/input/cells_text.h"
#include "hbulk/input/charset.h"

namespace hbulk {

struct TextReader::Slot {
  struct Bad {
    size_t line;
    std::string_view text;
    Status reason;
    bool fatal;  // Such a record is sound, so it must not be set aside.
  };

  TextPiece piece;
  RecordBuffer records;
  CellsTextParser cell_parser;
  std::optional<CellFormat::Packer> cell_packer;
  ReadCounts counts;
  std::vector<Bad> bad;
  bool too_large = false;
  uint64_t first_line = 0;
  uint64_t first_number = 0;
};

Status TextReader::Run(size_t threads, const RecordSink& sink, const RejectSink& rejects,
                       const ProgressCallback& progress) {
  Pipeline pipeline(threads, 4 * threads * Chunk::kSize);
  std::vector<Slot> slots(pipeline.slots());
  const uint64_t total_bytes = source_.total_bytes();
  pipeline.SetSource([&](size_t slot) -> Result<size_t> {
    HB_ASSIGN(const bool more, source_.Next(slots[slot].piece));
    if (progress) progress({"reading", source_.bytes_read(), total_bytes});
    return more ? slots[slot].piece.chunk.text.size() + 1 : 0;
  });
  pipeline.AddParallel([&](size_t slot) {
    Parse(slots[slot]);
    return Status();
  });
  pipeline.AddInOrder([&](size_t slot) { return Account(slots[slot], rejects); });
  pipeline.AddParallel([&](size_t number) {
    Slot& slot = slots[number];
    slot.records.ShiftPositions(slot.first_line);
    return sink(slot.records, slot.first_number);
  });
  return pipeline.Run();
}

void TextReader::Parse(Slot& slot) const {
  TextPiece& piece = slot.piece;
  RecordSplitter& records = piece.records;
  slot.records.Clear(8 * Chunk::kSize);
  slot.counts = {};
  slot.bad.clear();
  records.Start(piece.chunk, options_.text.null);
  if (piece.starts_with_header) records.Next();
  const bool check_each = source_.checks_utf8() && !IsUtf8(piece.chunk.text.view());
  while (records.Next()) {
    ++slot.counts.records;
    Status status;
    if (check_each && !IsUtf8(records.text())) {
      status = NotUtf8Error();
    } else {
      status = piece.mapping != nullptr ? PackColumns(slot) : PackCell(slot);
    }
    if (status.ok()) continue;
    const bool fatal = slot.too_large || status.code() != Status::Code::kBadInput;
    // A chunk can hold so many bad records that their messages would outgrow the memory budget.
    constexpr size_t kMaxReasons = 1000;
    static const Status unexplained = InputError("this is one of many bad records here");
    if (!fatal && slot.bad.size() > kMaxReasons) status = unexplained;
    slot.bad.push_back({records.line(), records.text(), status, fatal});
    if (fatal || slot.bad.size() > options_.max_bad) break;
  }
  if (slot.cell_packer) slot.cell_packer->Flush(slot.records);
}

Status TextReader::PackColumns(Slot& slot) const {
  RecordSplitter& records = slot.piece.records;
  const Mapping& mapping = *slot.piece.mapping;
  if (records.field_count() != mapping.field_count) [[unlikely]] {
    return InputError("expected {}, but found {} in {}{}", CountOf(mapping.field_count, "field"),
                      records.field_count(), Quote(records.text()),
                      records.field_count() == 1 ? "; check --format and --delimiter" : "");
  }
  if (slot.piece.header != nullptr && records.text() == *slot.piece.header) [[unlikely]] {
    return InputError("this repeats the header; give files that each have one as separate inputs");
  }
  HB_TRY(records.SplitFields());
  HB_ASSIGN(const size_t weight,
            source_.column_format()->Pack(mapping, records.fields(), records.text().size(),
                                          records.line(), max_record_size_, slot.records));
  if (weight == 0) ++slot.counts.without_cells;
  slot.too_large = weight > max_record_size_;
  return slot.too_large ? RecordTooLarge(max_record_size_) : Status();
}

Status TextReader::PackCell(Slot& slot) const {
  RecordSplitter& records = slot.piece.records;
  HB_TRY(records.SplitFields());
  Cell cell;
  HB_TRY(slot.cell_parser.Parse(records.fields(), records.text().size(), cell));
  slot.too_large = CellFormat::Weight(cell) > max_record_size_;
  if (slot.too_large) return RecordTooLarge(max_record_size_);
  if (!slot.cell_packer) slot.cell_packer.emplace(source_.cell_format());
  return slot.cell_packer->Add(cell, records.line(), slot.records);
}

Status TextReader::Account(Slot& slot, const RejectSink& rejects) {
  const Chunk& chunk = slot.piece.chunk;
  first_lines_.resize(slot.piece.file + 1, lines_);
  slot.first_line = lines_ + chunk.lines_skipped;
  slot.first_number = std::exchange(packed_, packed_ + slot.records.size());
  lines_ = slot.first_line + slot.piece.records.line_count();
  counts_.records += slot.counts.records;
  counts_.without_cells += slot.counts.without_cells;

  for (const Slot::Bad& bad : slot.bad) {
    const Status reason = bad.reason.Within(Locate(slot.first_line + bad.line));
    if (bad.fatal) return reason;
    if (++counts_.rejected > options_.max_bad) {
      return InputError("{}\n{}", reason.message(),
                        options_.max_bad == 0
                            ? "To set bad records aside and go on, give --max-bad N."
                            : "That is one more bad record than --max-bad allows.");
    }
    HB_TRY(rejects(bad.text, reason.message()));
  }
  if (!chunk.fault.ok()) return chunk.fault.Within(Locate(lines_ + chunk.fault_line));
  if (lines_ > Record::kMaxPosition) {
    return InputError("the input has over {} lines; build it in parts",
                      FormatCount(Record::kMaxPosition));
  }
  return {};
}

std::string TextReader::Locate(uint64_t position) const {
  const size_t file = std::ranges::upper_bound(first_lines_, position) - first_lines_.begin() - 1;
  return fmt::format("{}, line {}", source_.FileName(file), position - first_lines_[file] + 1);
}

}  // namespace hbulk
