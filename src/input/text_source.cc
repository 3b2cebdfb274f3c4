#include "hbulk/input/text_source.h"

#include <algorithm>

#include "hbulk/base/errors.h"
#include "hbulk/base/text.h"
#include "hbulk/input/charset.h"
#include "hbulk/input/decompress.h"
#include "hbulk/input/json_fields.h"
#include "hbulk/input/text_probe.h"
#include "hbulk/input/text_stream.h"

namespace hbulk {
namespace {

constexpr size_t kTitlesKept = 5;

size_t CountEmptyAtEnd(Fields fields) {
  const auto is_filled = [](std::string_view field) { return !field.empty(); };
  return std::find_if(fields.rbegin(), fields.rend(), is_filled) - fields.rbegin();
}

class TextSource final : public RecordSource {
 public:
  TextSource(SourceSettings settings, const FileSystem& file_system, std::vector<FileStatus> files)
      : RecordSource(std::move(settings)),
        text_(this->settings().options.text),
        options_(this->settings().options.mapping),
        file_system_(file_system),
        files_(std::move(files)) {}

  Status CheckOptions() {
    const TextFormat format = FormatOf(files_.front().path);
    const bool uses_names = !options_.key.empty() || !options_.timestamp_field.empty() ||
                            !options_.ttl_field.empty() || !options_.delete_field.empty();
    const bool splits = !text_.delimiter.empty() || text_.quote || text_.escape || text_.null ||
                        text_.header.value_or(false);
    if (format == TextFormat::kCells) {
      if (!uses_names && !splits && options_.columns.empty() && options_.schema.empty() &&
          !options_.skip_empty && options_.salt == 0 && !options_.null_deletes) {
        return {};
      }
      return UsageError("the cells format is fixed; leave out the options for fields and columns");
    }
    if (format == TextFormat::kJsonLines) {
      if (splits)
        return UsageError("JSON has its own syntax; leave out the options for delimited text");
      if (options_.schema.empty()) return {};
      HB_ASSIGN(mapping_, Resolve(options_, JsonSource({})));
      return {};
    }
    if (!options_.schema.empty()) {
      HB_ASSIGN(schema_, ParseSchema(options_.schema));
    }
    if (options_.null_deletes && schema_.empty() && !NullOf(format, text_) &&
        options_.manner == Manner::kOwn) {
      return UsageError(
          "--null-deletes needs to know which text is null; give --null '' or --null '\\N'");
    }
    const bool names_in_columns = options_.columns.contains('{');
    header_announced_ = text_.header.value_or(schema_.empty() && (uses_names || names_in_columns));
    header_wanted_ =
        text_.header.value_or(header_announced_ || (schema_.empty() && options_.columns.empty()));
    // With a schema, a header may yet turn up, and name more fields.
    if (header_wanted_ || (!schema_.empty() && !text_.header && options_.columns.empty()))
      return {};
    HB_ASSIGN(headless_, Resolve(options_, DelimitedSource({})));
    return {};
  }

  Result<bool> Next(Piece& piece) override {
    if (!reader_ || reader_->done()) {
      if (next_file_ == files_.size()) return false;
      HB_TRY(OpenNextFile());
    }
    HB_TRY(reader_->Next(piece.chunk));
    piece.kind = format_ == TextFormat::kCells       ? Piece::Kind::kCells
                 : format_ == TextFormat::kJsonLines ? Piece::Kind::kJson
                                                     : Piece::Kind::kDelimited;
    piece.part = next_file_ - 1;
    piece.leading_records = 0;
    piece.null = NullOf(format_, text_);
    if (start_pending_) HB_TRY(ReadStart(piece));
    piece.mapping = mapping_;
    piece.header = header_;
    piece.other_order = mapping_ == headed_ ? 0 : piece.part;
    piece.closing_separators = closing_separators_;
    return true;
  }

  std::string Place(size_t part, uint64_t line) const override {
    return StrFormat("{}, line {}", FileName(part), line);
  }

  uint64_t total_bytes() const override {
    uint64_t total = 0;
    for (const FileStatus& file : files_) total += file.size;
    return total;
  }

 private:
  std::string FileName(size_t file) const {
    return files_[file].path == "-" ? "standard input" : files_[file].path;
  }

  // Files of one job may mix CSV with TSV, but no other formats.
  TextFormat FormatOf(const std::string& path) const {
    if (text_.format) return *text_.format;
    const std::string first = UncompressedName(files_.front().path);
    if (first.ends_with(".cells")) return TextFormat::kCells;
    if (first.ends_with(".jsonl") || first.ends_with(".ndjson") || first.ends_with(".json")) {
      return TextFormat::kJsonLines;
    }
    return UncompressedName(path).ends_with(".csv") ? TextFormat::kCsv : TextFormat::kTsv;
  }

  SourceFields DelimitedSource(std::span<const std::string> names) const {
    SourceFields source = SourceFields::Named(names);
    source.syntax.nesting = NestingOfText();
    return source;
  }

  static SourceFields JsonSource(std::span<const std::string> names) {
    SourceFields source = SourceFields::Named(names);
    source.syntax.nesting = Nesting::Escaped();
    source.by_name = true;
    return source;
  }

  Status OpenNextFile() {
    const std::string& path = files_[next_file_].path;
    const std::string name = FileName(next_file_++);
    format_ = FormatOf(path);
    HB_ASSIGN(Dialect dialect, DialectOf(format_, text_));
    HB_ASSIGN(std::unique_ptr<InputStream> raw, file_system_.OpenStream(path));
    HB_ASSIGN(TextStream text,
              TextStream::Open(std::move(raw), name, ToLower(text_.charset), bytes_read_));
    const bool delimited = format_ != TextFormat::kCells && format_ != TextFormat::kJsonLines;
    title_records_ = 0;
    if (delimited) {
      HB_ASSIGN(const Preamble preamble, Probe(text.head, dialect).Within(name));
      dialect.delimiter = preamble.delimiter;
      title_records_ = preamble.title_records;
      mapping_ = nullptr;
    }
    reader_.emplace(std::move(text.stream), dialect, text_.skip_lines, settings().max_record_size);
    start_pending_ = format_ != TextFormat::kCells && mapping_ == nullptr;
    header_ = nullptr;
    closing_separators_ = 0;
    return {};
  }

  Result<Preamble> Probe(std::string_view head, const Dialect& dialect) const {
    ProbeHints hints{.dialect = dialect,
                     .delimiter_is_open = format_ == TextFormat::kCsv && text_.delimiter.empty(),
                     .skip_lines = text_.skip_lines,
                     .has_header = header_wanted_,
                     .field_count = headless_ == nullptr ? 0 : headless_->fields.size()};
    const std::string& key = settings().options.mapping.key;
    if (const auto parts = RowKey::ParseParts(key); header_wanted_ && !key.empty() && parts.ok()) {
      for (const RowKey::Part& part : *parts) hints.header_names.push_back(part.name);
    }
    if (!schema_.empty() && !text_.header) {
      ProbeHints headed = hints;
      for (const Type& field : schema_) headed.header_names.push_back(field.name);
      Result<Preamble> preamble = ProbeText(head, head.size() < TextStream::kHeadSize, headed);
      if (preamble.ok() && preamble->title_records > 0) return preamble;
    }
    if (!hints.delimiter_is_open && hints.header_names.empty()) return Preamble{dialect.delimiter};
    return ProbeText(head, head.size() < TextStream::kHeadSize, hints);
  }

  // Settles the mapping from the file's first record, if this piece has it.
  Status ReadStart(Piece& piece) {
    RecordSplitter& records = piece.records;
    records.Start(piece.chunk, std::nullopt);
    Status split;
    for (;; ++piece.leading_records) {
      if (!records.Next()) return {};
      split = records.SplitFields();
      const bool blank = split.ok() && records.IsBlank() && options_.manner == Manner::kOwn;
      if (piece.leading_records >= title_records_ && !blank) break;
      if (!blank && titles_.size() < kTitlesKept) titles_.emplace_back(records.text());
    }
    start_pending_ = false;
    const std::string place = Place(piece.part, piece.chunk.lines_skipped + records.line() + 1);
    const bool has_names = header_wanted_ || format_ == TextFormat::kJsonLines;
    if (has_names && checks_utf8() && !IsUtf8(records.text())) return NotUtf8Error().Within(place);
    if (format_ == TextFormat::kJsonLines) return ReadFirstObject(records).Within(place);
    if (!text_.format && !piece.chunk.dialect.quote && HasSpreadsheetQuotes(piece.chunk)) {
      return UsageError(
          "{}: some fields are in quotes; if a spreadsheet saved this, give --quote '\"', and if "
          "the quotes are data, give --format tsv",
          FileName(piece.part));
    }
    if (header_wanted_ || (split.ok() && !text_.header && SpellsSchema(records.fields()))) {
      HB_TRY(split.Within(place));
      HB_TRY(ReadHeader(piece).Within(place));
      ++piece.leading_records;
      if (!records.Next() || !records.SplitFields().ok()) return {};
    } else {
      if (headless_ == nullptr) {
        HB_ASSIGN(headless_, Resolve(options_, DelimitedSource({})));
      }
      mapping_ = headless_;
    }
    if (options_.manner == Manner::kOwn && records.field_count() == mapping_->fields.size() + 1 &&
        CountEmptyAtEnd(records.fields()) > 0) {
      closing_separators_ = std::max<size_t>(closing_separators_, 1);
    }
    const std::string_view first = records.text();
    if (header_ == nullptr && split.ok() && !text_.header &&
        (NamesItsColumns(records.fields(), *mapping_) ||
         (options_.manner == Manner::kOwn && schema_.empty() &&
          StandsAboveNumbers(records, *mapping_)))) {
      return UsageError(
          "{}: {} looks like a header; give --header to skip it, or --header=false to load it as "
          "data",
          place, Quote(first));
    }
    return {};
  }

  // Bad records before it are left for the parser to set aside.
  Status ReadFirstObject(RecordSplitter& records) {
    const auto adopt = [&]() -> Status {
      HB_ASSIGN(const std::vector<std::string> names, JsonFields::NamesIn(records.text()));
      HB_ASSIGN(mapping_, Resolve(options_, JsonSource(names)));
      return {};
    };
    Status first = adopt();
    for (uint64_t bad = 0;
         mapping_ == nullptr && bad < settings().options.max_bad && records.Next(); ++bad) {
      if (adopt().ok()) return {};
    }
    return first;
  }

  bool SpellsSchema(Fields fields) const {
    return !schema_.empty() && std::ranges::all_of(schema_, [&](const Type& type) {
      return std::ranges::any_of(
          fields, [&](std::string_view field) { return SameName(field, type.name); });
    });
  }

  Status ReadHeader(Piece& piece) {
    const RecordSplitter& records = piece.records;
    header_ = std::make_shared<const std::string>(records.text());
    std::vector<std::string> names;
    for (const std::string_view field : records.fields()) names.emplace_back(Trim(field));
    // --columns may have an entry for a last field that has no name.
    if (names.size() != Split(options_.columns, ',').size())
      closing_separators_ = CountEmptyAtEnd(records.fields());
    names.resize(names.size() - closing_separators_);

    if (!text_.format && header_->starts_with("{\""))
      return UsageError("this looks like JSON; give --format jsonl");
    const auto is_quoted = [](const std::string& name) {
      return name.size() > 1 && name.starts_with('"') && name.ends_with('"');
    };
    if (!text_.quote && std::ranges::all_of(names, is_quoted)) {
      return UsageError("every name is in quotes, which in TSV are data; give --quote '\"'");
    }
    const bool assumed = header_wanted_ && !header_announced_ && first_header_.empty();
    if (assumed && (format_ != TextFormat::kCsv || std::ranges::any_of(names, IsNumberOrDate) ||
                    RecursAsData(piece.chunk, names))) {
      return UsageError(
          "is {} a header? If so, give --header; if it is data, name each field with --schema "
          "id,name,... or --columns HBASE_ROW_KEY,d:name,...",
          Quote(Join(names, ", ")));
    }
    if (assumed) assumed_header_ = *header_;
    return AdoptHeader(std::move(names));
  }

  Status AdoptHeader(std::vector<std::string> names) {
    if (first_header_.empty()) {
      SourceFields source = DelimitedSource(names);
      source.advice = header_->find('\0') != std::string::npos
                          ? "; for UTF-16 without a byte order mark, give --charset utf-16le"
                      : names.size() == 1 ? "; check --format and --delimiter"
                                          : "; if this line is a title, give --skip-lines";
      HB_ASSIGN(headed_, Resolve(options_, source));
      // Later files may list their columns in another order.
      if (options_.key.empty()) options_.key = headed_->key.parts()[0].name;
      first_header_ = names;
    }
    mapping_ = headed_;
    if (std::ranges::equal(names, first_header_, SameName)) return {};
    for (std::string& name : names) {
      const auto same = std::ranges::find_if(
          first_header_, [&](const auto& first) { return SameName(first, name); });
      if (same != first_header_.end() && !std::ranges::contains(first_header_, name)) name = *same;
    }
    const auto mapping = Resolve(options_, DelimitedSource(names));
    // What goes by position cannot follow the names to other places.
    const bool by_name =
        schema_.empty() ? options_.columns.empty()
                        : SpellsSchema(std::vector<std::string_view>(names.begin(), names.end()));
    if (mapping.ok() && by_name) {
      mapping_ = *mapping;
      return {};
    }
    return InputError(
        "the header {} differs from the first file's, {}; build such files separately",
        Quote(Join(names, ", ")), Quote(Join(first_header_, ", ")));
  }

  const TextOptions& text_;
  MappingOptions options_;
  const FileSystem& file_system_;
  std::vector<FileStatus> files_;
  std::vector<Type> schema_;
  bool header_announced_ = false;
  bool header_wanted_ = false;
  std::vector<std::string> first_header_;
  std::shared_ptr<const Mapping> headed_;    // For files with that header.
  std::shared_ptr<const Mapping> headless_;  // For files with none.

  // Of the file being read:
  size_t next_file_ = 0;
  TextFormat format_ = TextFormat::kTsv;
  std::optional<ChunkReader> reader_;
  bool start_pending_ = false;
  size_t title_records_ = 0;
  size_t closing_separators_ = 0;
  std::shared_ptr<const std::string> header_;
  std::shared_ptr<const Mapping> mapping_;
};

}  // namespace

Result<Dialect> DialectOf(TextFormat format, const TextOptions& options) {
  if (format == TextFormat::kJsonLines) return Dialect{"\n"};
  const bool csv = format == TextFormat::kCsv;
  const bool hive = format == TextFormat::kHive;
  Dialect dialect{options.delimiter, options.quote, options.escape, hive};
  if (dialect.delimiter.empty()) dialect.delimiter = csv ? "," : hive ? "\x01" : "\t";
  if (csv && !dialect.quote) dialect.quote = '"';
  // Escaping a quote with a quote is what quoting does already.
  if (dialect.escape == dialect.quote) dialect.escape.reset();
  for (const char taken : "\r\n" + dialect.delimiter) {
    if (dialect.quote == taken || dialect.escape == taken) {
      return UsageError("--quote and --escape must differ from the delimiter and from newlines");
    }
  }
  if (dialect.delimiter.find_first_of("\r\n") != std::string::npos) {
    return UsageError("--delimiter cannot be a newline");
  }
  return dialect;
}

std::optional<std::string> NullOf(TextFormat format, const TextOptions& options) {
  return format == TextFormat::kHive && !options.null ? std::string(Nesting::kHiveNull)
                                                      : options.null;
}

Result<std::unique_ptr<RecordSource>> OpenTextSource(SourceSettings settings,
                                                     const FileSystem& file_system,
                                                     std::vector<FileStatus> files) {
  auto source = std::make_unique<TextSource>(std::move(settings), file_system, std::move(files));
  HB_TRY(source->CheckOptions());
  return source;
}

}  // namespace hbulk
