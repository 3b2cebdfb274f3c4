#include "hbulk/input/piece_parser.h"

#include <algorithm>

#include "hbulk/base/errors.h"
#include "hbulk/base/text.h"
#include "hbulk/input/charset.h"

namespace hbulk {
namespace {

// But for letter case, quotes, spaces and a byte order mark, as when files have been concatenated.
bool RepeatsHeader(std::string_view record, std::string_view header) {
  if (record.starts_with(kByteOrderMark)) record.remove_prefix(kByteOrderMark.size());
  const auto take = [](std::string_view& text) {
    while (text.starts_with('"') || text.starts_with(' ')) text.remove_prefix(1);
    if (text.empty()) return EOF;
    const int c = static_cast<uint8_t>(std::exchange(text, text.substr(1))[0]);
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
  };
  for (int c = 0; c != EOF;) {
    c = take(record);
    if (c != take(header)) return false;
  }
  return true;
}

}  // namespace

void PieceParser::Parse(Piece& piece) {
  records_.Clear(8 * Chunk::kSize);
  counts_ = {};
  bad_.clear();
  bad_rows_.clear();
  if (piece.mapping != nullptr && (!mapper_ || &mapper_->mapping() != piece.mapping.get())) {
    json_.reset();
    mapper_.emplace(piece.mapping, settings_.timestamps.job_timestamp);
  }
  piece.kind == Piece::Kind::kRows ? ParseRows(piece) : ParseText(piece);
}

// Returns whether to go on.
bool PieceParser::SetAside(size_t line, std::string_view text, Status reason) {
  const bool fatal = too_large_ || reason.code() != Status::Code::kBadInput;
  // A chunk can hold so many bad records that their messages would outgrow the memory budget.
  constexpr size_t kMaxReasons = 1000;
  static const Status unexplained = InputError("this is one of many bad records here");
  bad_.push_back({line, text, !fatal && bad_.size() > kMaxReasons ? unexplained : reason, fatal});
  if (mapper_) mapper_->converter().TakeAltered();
  return !fatal && bad_.size() <= settings_.options.max_bad;
}

void PieceParser::ParseText(Piece& piece) {
  RecordSplitter& records = piece.records;
  std::vector<bool> nested;
  if (piece.mapping != nullptr && piece.chunk.dialect.escape) {
    for (const Type& field : piece.mapping->fields) nested.push_back(field.is_collection());
  }
  records.Start(piece.chunk, piece.null, std::move(nested));
  for (size_t i = 0; i < piece.leading_records; ++i) records.Next();
  const bool check_each = source_.checks_utf8() && !IsUtf8(piece.chunk.text.view());
  while (records.Next()) {
    const Status status = check_each && !IsUtf8(records.text())   ? NotUtf8Error()
                          : piece.kind == Piece::Kind::kDelimited ? PackDelimited(piece)
                          : piece.kind == Piece::Kind::kJson      ? PackJson(records)
                                                                  : PackCell(records);
    if (!status.ok() && records.SplitFields().ok() && records.IsBlank()) continue;
    ++counts_.records;
    if (!status.ok() && !SetAside(records.line(), records.text(), status)) break;
  }
  if (cell_packer_) cell_packer_->Flush(records_);
  line_count_ = records.line_count();
}

void PieceParser::ParseRows(Piece& piece) {
  fields_.resize(piece.mapping->fields.size());
  line_count_ = piece.value_sizes.size() / fields_.size();
  const uint32_t* size = piece.value_sizes.data();
  const char* next = piece.chunk.text.data();
  const bool check_each = source_.checks_utf8() && !IsUtf8(piece.chunk.text.view());
  for (size_t row = 0; row < line_count_; ++row) {
    const char* const start = next;
    for (std::string_view& field : fields_) {
      field = *size == Piece::kNull ? std::string_view() : std::string_view(next, *size);
      next += field.size();
      ++size;
    }
    ++counts_.records;
    bool is_text = true;
    for (size_t i = 0; check_each && i < fields_.size(); ++i) {
      is_text = is_text && (piece.raw_fields[i] || IsUtf8(fields_[i]));
    }
    const Status status = is_text ? Pack(fields_, {}, next - start, row) : NotUtf8Error();
    if (status.ok()) continue;
    std::vector<std::string> values;
    for (const std::string_view field : fields_)
      values.push_back(field.data() == nullptr ? "\\N" : Escape(field));
    if (!SetAside(row, bad_rows_.emplace_back(Join(values, "\t")), status)) break;
  }
}

Status PieceParser::PackDelimited(Piece& piece) {
  RecordSplitter& records = piece.records;
  if (piece.header != nullptr && RepeatsHeader(records.text(), *piece.header)) [[unlikely]] {
    return InputError("this repeats the header; give files that each have one as separate inputs");
  }
  if (records.field_count() > Mapping::kMaxFields) [[unlikely]] {
    return InputError("there are more fields than the limit of {}",
                      FormatCount(Mapping::kMaxFields));
  }
  HB_TRY(records.SplitFields());
  Fields fields = records.fields();
  if (fields.size() != piece.mapping->fields.size()) [[unlikely]] {
    HB_ASSIGN(fields, FitFields(piece));
  }
  // Only a key of spaces could let a blank record pass.
  if (records.text()[0] <= '"' && records.IsBlank() &&
      piece.mapping->options.manner == Manner::kOwn) [[unlikely]] {
    return InputError("the record is blank");
  }
  return Pack(fields, {}, records.text().size(), records.line());
}

// For a record with too few fields or too many.
Result<Fields> PieceParser::FitFields(const Piece& piece) {
  const Fields given = piece.records.fields();
  const MappingOptions& options = piece.mapping->options;
  const size_t wanted = piece.mapping->fields.size();
  const auto mismatch = [&] {
    const bool quoted =
        std::ranges::any_of(given, [](auto field) { return field.starts_with('"'); });
    return InputError("expected {}, but found {} in {}{}", CountOf(wanted, "field"), given.size(),
                      Quote(piece.records.text()),
                      given.size() == 1 ? "; check --format and --delimiter"
                      : quoted && !piece.chunk.dialect.quote
                          ? "; if quotes are not data here, give --quote '\"'"
                          : "");
  };
  if (given.size() > wanted) {
    const bool closed = given.size() - wanted <= piece.closing_separators &&
                        std::ranges::all_of(given.subspan(wanted), &std::string_view::empty);
    if (!closed) HB_TRY(mapper_->converter().Tolerate(mismatch()));
    return given.first(wanted);
  }
  if (options.manner == Manner::kImportTsv && given.size() == 1) return mismatch();
  if (options.manner == Manner::kOwn) HB_TRY(mapper_->converter().Tolerate(mismatch()));
  const bool as_empty = options.manner == Manner::kPig && !options.schema.empty();
  fields_.assign(given.begin(), given.end());
  fields_.resize(wanted, as_empty ? piece.records.text().substr(0, 0) : std::string_view());
  return Fields(fields_);
}

Status PieceParser::PackJson(const RecordSplitter& records) {
  if (!json_) json_.emplace(mapper_->mapping(), mapper_->converter());
  HB_TRY(json_->Parse(records.text()));
  mapper_->SetGiven(json_->given());
  return Pack(json_->fields(), json_->others(), json_->size_bound(), records.line());
}

Status PieceParser::Pack(Fields fields, std::span<const NamedValue> named, size_t size,
                         size_t line) {
  HB_TRY(mapper_->Map(fields, named, size));
  HB_ASSIGN(const size_t weight,
            source_.column_format()->Pack(mapper_->mapping(), mapper_->record(), line,
                                          settings_.max_record_size, records_));
  if (weight == 0) ++counts_.without_cells;
  if (mapper_->converter().TakeAltered()) ++counts_.altered;
  too_large_ = weight > settings_.max_record_size;
  return too_large_ ? RecordTooLarge(settings_.max_record_size) : Status();
}

Status PieceParser::PackCell(RecordSplitter& records) {
  HB_TRY(records.SplitFields());
  Cell cell;
  HB_TRY(cell_parser_.Parse(records.fields(), records.text().size(), cell));
  too_large_ = CellFormat::Weight(cell) > settings_.max_record_size;
  if (too_large_) return RecordTooLarge(settings_.max_record_size);
  if (!cell_packer_) cell_packer_.emplace(source_.cell_format());
  return cell_packer_->Add(cell, records.line(), records_);
}

}  // namespace hbulk
