#include "records/batch_parser.h"

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"
#include "records/habits.h"
#include "records/text/charset.h"
#include "records/text/text_layout.h"

namespace hbulk {
namespace {

// Whether the record equals the header, ignoring letter case, quotes and spaces. That happens when
// files have been concatenated.
bool RepeatsHeader(std::string_view record, std::string_view header) {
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

bool HasTimestampsOfUnknownUnit(const Mapping& mapping) {
  return mapping.timestamp_field && mapping.habits.ask_for_unit &&
         mapping.options.timestamp_unit == TimeUnit::kUnstated &&
         !mapping.fields[*mapping.timestamp_field].is_time();
}

std::string_view CureForFieldCount(const InputBatch& batch, size_t wanted) {
  const Fields given = batch.records.fields();
  const bool like_import_tsv = batch.mapping->habits.advise_for_import_tsv;
  if (given.size() == 1)
    return like_import_tsv ? "; check importtsv.separator" : "; check --format and --delimiter";
  if (like_import_tsv) {
    return given.size() == wanted + 1 && given.back().empty()
               ? "; a separator closes the line, and ImportTsv counts a field after it; to pass "
                 "over that field, end importtsv.columns with ,HBASE_ATTRIBUTES_KEY"
               : "";
  }
  if (!batch.chunk.dialect.quote &&
      std::ranges::any_of(given, [](auto field) { return field.starts_with('"'); })) {
    return "; if quotes are not data here, give --quote '\"'";
  }
  return given.size() > wanted ? "; --lenient drops the extra ones" : "";
}

}  // namespace

void BatchParser::Parse(InputBatch& batch) {
  records_.Clear(8 * Chunk::kSize);
  counts_ = {};
  bad_.clear();
  bad_rows_.clear();
  if (batch.mapping != nullptr && (!mapper_ || &mapper_->mapping() != batch.mapping.get())) {
    json_.reset();
    mapper_.emplace(batch.mapping, settings_.timestamps.job_timestamp);
    unit_in_doubt_ = HasTimestampsOfUnknownUnit(*batch.mapping);
  }
  batch.kind == InputBatch::Kind::kRows ? ParseRows(batch) : ParseText(batch);
}

// Returns whether to go on.
bool BatchParser::SetAside(size_t line, std::string_view text, Status reason) {
  const bool fatal = too_large_ || reason.code() != Status::Code::kBadInput;
  // A chunk can hold so many bad records that their messages would outgrow the memory budget.
  constexpr size_t kMaxReasons = 1000;
  static const Status unexplained = InputError("this is one of many bad records here");
  bad_.push_back({line, text, !fatal && bad_.size() > kMaxReasons ? unexplained : reason, fatal});
  if (mapper_) mapper_->converter().TakeAltered();
  return !fatal && bad_.size() <= settings_.options.max_bad;
}

bool BatchParser::SetRecordAside(const RecordSplitter& records, const Status& reason) {
  const size_t lines = records.line_count() - records.line();
  if (lines <= 1 || reason.code() != Status::Code::kBadInput)
    return SetAside(records.line(), records.text(), reason);
  // A record with a stray quote ends with the line where the quote opens.
  const size_t line = records.flaw() == RecordSplitter::Flaw::kUnclosedQuote
                          ? records.line_count() - 1
                          : records.line();
  return SetAside(line, records.text(), reason.Within(StrFormat("in a record of {} lines", lines)));
}

void BatchParser::ParseText(InputBatch& batch) {
  RecordSplitter& records = batch.records;
  std::vector<bool> nested;
  if (batch.mapping != nullptr && batch.chunk.dialect.escape) {
    for (const Type& field : batch.mapping->fields) nested.push_back(field.is_collection());
  }
  records.Start(batch.chunk, batch.null, std::move(nested));
  const std::string_view text = batch.chunk.text.view();
  const std::string_view delimiter = batch.chunk.dialect.delimiter;
  if (size_t line = 0; batch.quotes_in_doubt) {
    const Status status = CheckQuotesAreData(text, delimiter, line);
    if (!status.ok() && !SetAside(line, {}, status)) return;
  }
  // A source has no mapping for text only if it is blank, or its first line is too long to look at.
  too_large_ =
      batch.kind == InputBatch::Kind::kDelimited && batch.mapping == nullptr && records.Next();
  if (too_large_ && !SetAside(records.line(), {}, RecordTooLarge(settings_.max_record_size)))
    return;
  const bool is_utf8 = source_.checks_utf8();
  const bool check_each = is_utf8 && !IsUtf8(text);
  const bool skips_blank =
      HabitsOf(settings_.options.mapping).skip_blank_records || batch.mapping == nullptr;
  while (records.Next()) {
    // Only these first bytes can start a blank record or a byte order mark.
    if (const char first = records.text()[0];
        static_cast<int8_t>(first) <= '"' || first == delimiter[0]) [[unlikely]] {
      if (is_utf8) records.DropByteOrderMarks();
      if (skips_blank && records.IsBlank()) continue;
    }
    const Status status = check_each && !IsUtf8(records.text())        ? NotUtf8Error()
                          : batch.kind == InputBatch::Kind::kDelimited ? PackDelimited(batch)
                          : batch.kind == InputBatch::Kind::kJson      ? PackJson(batch)
                                                                       : PackCell(records);
    if (!status.ok() && records.IsBlank()) continue;
    ++counts_.records;
    if (!status.ok() && !SetRecordAside(records, status)) break;
  }
  counts_.continued_lines = records.CountContinuedLines();
  if (cell_packer_) cell_packer_->Flush(records_);
  line_count_ = records.line_count();
}

void BatchParser::ParseRows(InputBatch& batch) {
  fields_.resize(batch.mapping->fields.size());
  line_count_ = batch.value_sizes.size() / fields_.size();
  const uint32_t* size = batch.value_sizes.data();
  const char* next = batch.chunk.text.data();
  const bool check_each = source_.checks_utf8() && !IsUtf8(batch.chunk.text.view());
  for (size_t row = 0; row < line_count_; ++row) {
    const char* const start = next;
    for (std::string_view& field : fields_) {
      field = *size == InputBatch::kNull ? std::string_view() : std::string_view(next, *size);
      next += field.size();
      ++size;
    }
    ++counts_.records;
    bool is_text = true;
    for (size_t i = 0; check_each && i < fields_.size(); ++i) {
      is_text = is_text && (batch.raw_fields[i] || IsUtf8(fields_[i]));
    }
    const Status status = is_text ? Pack(fields_, {}, next - start, row) : NotUtf8Error();
    if (status.ok()) continue;
    std::vector<std::string> values;
    for (const std::string_view field : fields_)
      values.push_back(field.data() == nullptr ? "\\N" : Escape(field));
    if (!SetAside(row, bad_rows_.emplace_back(Join(values, "\t")), status)) break;
  }
}

Status BatchParser::PackDelimited(InputBatch& batch) {
  RecordSplitter& records = batch.records;
  if (batch.header != nullptr && RepeatsHeader(records.text(), *batch.header)) [[unlikely]] {
    return InputError(
        "this is a header in the middle of the file; give files that each have one as separate "
        "inputs, with the header at the top");
  }
  if (records.field_count() > Mapping::kMaxFields) [[unlikely]] {
    return TooManyFieldsError();
  }
  if (const Status split = records.SplitFields(); !split.ok()) [[unlikely]] {
    if (records.flaw() != RecordSplitter::Flaw::kTextAfterQuote) return split;
    HB_TRY(mapper_->converter().AllowIfLenient(split));
  }
  Fields fields = records.fields();
  size_t size = records.text().size();
  if (fields.size() != batch.mapping->fields.size() || batch.folder_values != nullptr)
      [[unlikely]] {
    std::span<const FolderValue> folders;
    if (batch.folder_values != nullptr) folders = *batch.folder_values;
    HB_ASSIGN(fields, FitFields(batch, batch.mapping->fields.size() - folders.size()));
    if (!folders.empty()) with_folders_.assign_range(fields);
    for (const FolderValue& value : folders) {
      with_folders_.insert(with_folders_.begin() + static_cast<ptrdiff_t>(value.field),
                           value.text.view());
      size += value.text.size();
      fields = with_folders_;
    }
  }
  return Pack(fields, {}, size, records.line());
}

// Cuts or pads a record to `wanted` fields, or fails if the job does not allow that.
Result<Fields> BatchParser::FitFields(const InputBatch& batch, size_t wanted) {
  const Fields given = batch.records.fields();
  if (given.size() == wanted) return given;
  const Habits& habits = batch.mapping->habits;
  const auto mismatch = [&] {
    return InputError("expected {}, but found {} in {}{}", CountOf(wanted, "field"), given.size(),
                      Quote(batch.records.text()), CureForFieldCount(batch, wanted));
  };
  if (given.size() > wanted) {
    const bool closed = given.size() - wanted <= batch.trailing_delimiters &&
                        std::ranges::all_of(given.subspan(wanted), &std::string_view::empty);
    if (!closed) HB_TRY(mapper_->converter().AllowIfLenient(mismatch()));
    return given.first(wanted);
  }
  if (habits.require_delimiter && given.size() == 1) return mismatch();
  if (!habits.allow_short_records) HB_TRY(mapper_->converter().AllowIfLenient(mismatch()));
  if (given.size() == 1) ++counts_.undivided;
  const bool as_empty = habits.missing_is_empty && !batch.mapping->options.schema.empty();
  fields_.assign(given.begin(), given.end());
  fields_.resize(wanted, as_empty ? batch.records.text().substr(0, 0) : std::string_view());
  return Fields(fields_);
}

Status BatchParser::PackJson(const InputBatch& batch) {
  const RecordSplitter& records = batch.records;
  if (!json_) json_.emplace(mapper_->mapping(), mapper_->converter());
  HB_TRY(json_->Parse(records.text()));
  if (batch.folder_values != nullptr) {
    for (const FolderValue& value : *batch.folder_values)
      HB_TRY(json_->Supply(value.field, value.text.view()));
  }
  mapper_->SetGiven(json_->given());
  return Pack(json_->fields(), json_->named_values(), json_->size_bound(), records.line());
}

Status BatchParser::Pack(Fields fields, std::span<const NamedValue> named, size_t size,
                         size_t line) {
  HB_TRY(mapper_->Map(fields, named, size));
  if (unit_in_doubt_ && LooksLikeSeconds(mapper_->record().timestamp)) [[unlikely]]
    return UnitNeededError(mapper_->record().timestamp);
  HB_ASSIGN(const size_t weight,
            source_.fixed_column_payload()->Pack(mapper_->mapping(), mapper_->record(), line,
                                                 settings_.max_record_size, records_));
  if (weight == 0) ++counts_.without_cells;
  if (mapper_->converter().TakeAltered()) ++counts_.altered;
  too_large_ = weight > settings_.max_record_size;
  return too_large_ ? RecordTooLarge(settings_.max_record_size) : Status();
}

Status BatchParser::PackCell(RecordSplitter& records) {
  HB_TRY(records.SplitFields());
  Cell cell;
  HB_TRY(cell_parser_.Parse(records.fields(), records.text().size(), cell));
  too_large_ = CellListPayload::Weight(cell) > settings_.max_record_size;
  if (too_large_) return RecordTooLarge(settings_.max_record_size);
  if (!cell_packer_) cell_packer_.emplace(source_.cell_list_payload());
  return cell_packer_->Add(cell, records.line(), records_);
}

}  // namespace hbulk
