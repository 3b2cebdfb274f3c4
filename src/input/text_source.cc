#include "hbulk/input/text_source.h"

#include <algorithm>

#include "hbulk/base/errors.h"
#include "hbulk/base/text.h"
#include "hbulk/input/charset.h"

namespace hbulk {
namespace {

bool IsNumberOrDate(std::string_view field) {
  return field.find_first_of("0123456789") <= 2 &&
         field.find_first_not_of("+-.$(") == field.find_first_of("0123456789") &&
         field.find_first_not_of("0123456789+-.,/: TZeE%$()") == std::string_view::npos;
}

// Whether most fields spell the qualifier that they are mapped to.
bool NamesItsColumns(Fields fields, const Mapping& mapping) {
  const auto is_named = [&](const Mapping::Column& column) {
    return column.qualifier.size() > 1 &&
           ToLower(Trim(fields[column.field])) == ToLower(column.qualifier);
  };
  return fields.size() == mapping.field_count &&
         2 * std::ranges::count_if(mapping.columns, is_named) > std::ssize(mapping.columns);
}

Result<Dialect> DialectOf(TextFormat format, const TextOptions& options) {
  const bool csv = format == TextFormat::kCsv;
  Dialect dialect{options.delimiter.value_or(csv ? ',' : '\t'), options.quote, options.escape};
  if (csv && !dialect.quote) dialect.quote = '"';
  // Escaping a quote with a quote is what quoting does already.
  if (dialect.escape == dialect.quote) dialect.escape.reset();
  for (const char taken : {'\r', '\n', dialect.delimiter}) {
    if (dialect.quote == taken || dialect.escape == taken) {
      return UsageError("--quote and --escape must differ from the delimiter and from newlines");
    }
  }
  if (dialect.delimiter == '\r' || dialect.delimiter == '\n') {
    return UsageError("--delimiter cannot be a newline");
  }
  return dialect;
}

}  // namespace

TextSource::TextSource(const InputOptions& options, const FileSystem& file_system,
                       std::vector<FileStatus> files, const TimestampRule& timestamps,
                       size_t max_record_size)
    : options_(options),
      file_system_(file_system),
      files_(std::move(files)),
      timestamps_(timestamps),
      max_record_size_(max_record_size),
      charset_(ToLower(options.text.charset)),
      mapping_options_(options.mapping),
      cell_format_(timestamps) {}

Result<std::unique_ptr<TextSource>> TextSource::Create(const InputOptions& options,
                                                       const FileSystem& file_system,
                                                       std::vector<FileStatus> files,
                                                       const TimestampRule& timestamps,
                                                       size_t max_record_size) {
  std::unique_ptr<TextSource> source(
      new TextSource(options, file_system, std::move(files), timestamps, max_record_size));
  const TextOptions& text = options.text;
  const MappingOptions& mapping = options.mapping;
  const bool uses_names = !mapping.key.empty() || !mapping.timestamp_field.empty();
  if (source->FormatOf(source->files_.front().path) == TextFormat::kCells) {
    if (uses_names || !mapping.columns.empty() || mapping.skip_empty || text.delimiter ||
        text.quote || text.escape || text.null || text.header.value_or(false)) {
      return UsageError("the cells format is fixed; leave out the options for fields and columns");
    }
    return source;
  }
  source->header_wanted_ = text.header.value_or(uses_names || mapping.columns.empty());
  if (!source->header_wanted_) {
    if (mapping.columns.empty()) {
      return UsageError(
          "without a header, name each field with --columns HBASE_ROW_KEY,d:name,...");
    }
    HB_TRY(source->Adopt(Mapping::Resolve(mapping, {})));
  }
  return source;
}

// Files of one job may mix CSV with TSV, but not with cells.
TextFormat TextSource::FormatOf(const std::string& path) const {
  if (options_.text.format) return *options_.text.format;
  if (ToLower(files_.front().path).ends_with(".cells")) return TextFormat::kCells;
  return ToLower(path).ends_with(".csv") ? TextFormat::kCsv : TextFormat::kTsv;
}

std::string TextSource::FileName(size_t file) const {
  return files_[file].path == "-" ? "standard input" : files_[file].path;
}

uint64_t TextSource::total_bytes() const {
  uint64_t total = 0;
  for (const FileStatus& file : files_) total += file.size;
  return total;
}

Status TextSource::OpenNextFile() {
  const std::string& path = files_[next_file_++].path;
  HB_ASSIGN(const Dialect dialect, DialectOf(FormatOf(path), options_.text));
  HB_ASSIGN(std::unique_ptr<InputStream> stream, file_system_.OpenStream(path));
  if (charset_ != "utf-8" && charset_ != "binary") {
    HB_ASSIGN(stream, ConvertToUtf8(std::move(stream), FileName(next_file_ - 1), charset_));
  }
  finished_bytes_ = bytes_read();
  reader_.emplace(std::move(stream), dialect, options_.text.skip_lines, max_record_size_);
  first_record_pending_ = header_wanted_ || (mapping_ != nullptr && !options_.text.header);
  header_ = nullptr;
  return {};
}

Result<bool> TextSource::Next(TextPiece& piece) {
  if (!reader_ || reader_->done()) {
    if (next_file_ == files_.size()) return false;
    HB_TRY(OpenNextFile());
  }
  HB_TRY(reader_->Next(piece.chunk));
  piece.file = next_file_ - 1;
  piece.starts_with_header = false;
  if (first_record_pending_) HB_TRY(ReadFirstRecord(piece));
  piece.mapping = mapping_;
  piece.header = header_;
  return true;
}

Status TextSource::ReadFirstRecord(TextPiece& piece) {
  RecordSplitter& records = piece.records;
  records.Start(piece.chunk, std::nullopt);
  if (!records.Next()) return {};
  first_record_pending_ = false;
  const std::string place = fmt::format("{}, line {}", FileName(piece.file),
                                        piece.chunk.lines_skipped + records.line() + 1);
  if (!header_wanted_) {
    if (!records.SplitFields().ok() || !NamesItsColumns(records.fields(), *mapping_)) return {};
    return UsageError(
        "{}: {} looks like a header; give --header to skip it, or --header=false to load it as "
        "data",
        place, Quote(records.text()));
  }
  piece.starts_with_header = true;
  header_ = std::make_shared<const std::string>(records.text());
  if (checks_utf8() && !IsUtf8(records.text())) return NotUtf8Error().Within(place);
  HB_TRY(records.SplitFields().Within(place));
  std::vector<std::string> names;
  for (const std::string_view field : records.fields()) names.emplace_back(Trim(field));
  const auto is_quoted = [](const std::string& name) {
    return name.size() > 1 && name.starts_with('"') && name.ends_with('"');
  };
  if (!options_.text.quote && std::ranges::all_of(names, is_quoted)) {
    return UsageError("{}: every name is in quotes, which in TSV are data; give --quote '\"'",
                      place);
  }
  return AdoptHeader(names).Within(place);
}

Status TextSource::AdoptHeader(const std::vector<std::string>& names) {
  if (names == first_header_) {
    mapping_ = first_mapping_;
    return {};
  }
  if (first_header_.empty()) {
    const bool announced = options_.text.header.has_value() || !options_.mapping.key.empty() ||
                           !options_.mapping.timestamp_field.empty();
    const bool csv = FormatOf(files_[next_file_ - 1].path) == TextFormat::kCsv;
    if (!announced && (!csv || std::ranges::any_of(names, IsNumberOrDate))) {
      return UsageError(
          "is {} a header? If so, give --header; if it is data, name each field with --columns "
          "HBASE_ROW_KEY,d:name,...",
          Quote(Join(names, ", ")));
    }
    first_header_ = names;
    HB_TRY(Adopt(Mapping::Resolve(mapping_options_, names)));
    // Later files may list their columns in another order.
    mapping_options_.key = names[mapping_->key_field];
    return {};
  }
  if (options_.mapping.columns.empty()) {
    Result<Mapping> mapping = Mapping::Resolve(mapping_options_, names);
    if (mapping.ok() && mapping->HasColumnsOf(*first_mapping_)) return Adopt(std::move(mapping));
  }
  return InputError("the header {} differs from the first file's, {}; build such files separately",
                    Quote(Join(names, ", ")), Quote(Join(first_header_, ", ")));
}

Status TextSource::Adopt(Result<Mapping> mapping) {
  HB_TRY(mapping.status());
  mapping_ = std::make_shared<const Mapping>(*std::move(mapping));
  if (first_mapping_ == nullptr) {
    first_mapping_ = mapping_;
    column_format_ = std::make_unique<ColumnFormat>(*mapping_, timestamps_);
    return column_format_->CheckJobTimestamp();
  }
  return {};
}

}  // namespace hbulk
