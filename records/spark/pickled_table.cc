#include "records/spark/pickled_table.h"

#include "base/frames.h"
#include "records/text/text_source.h"

namespace hbulk {
namespace {

// The opcodes of pickle's protocol 3 that a batch uses.
constexpr std::string_view kPickleStart = "\x80\x03";
constexpr char kMark = '(';
constexpr char kList = 'l';   // Of all that follows the last mark.
constexpr char kTuple = 't';  // Of all that follows the last mark.
constexpr char kNone = 'N';
constexpr char kBytes = 'B';  // A little-endian u32 gives their number.
constexpr char kStop = '.';

// Pickles the values of one field or member.
class Pickler {
 public:
  // `type` and `bytes` must outlive the pickler.
  Pickler(const Type& type, const ValueConverter& converter, Buffer& bytes)
      : type_(type),
        encoder_(converter.EncoderFor(
            type, type.kind == Type::Kind::kBinary ? StoredForm::kHBaseBytes : StoredForm::kText)),
        bytes_(bytes) {
    for (const Type& member : type.members) members_.emplace_back(member, converter, bytes);
  }

  // `level` is that of the first separator which the value's text may hold.
  Status Add(Value value, size_t level, ValueConverter& converter) {
    const size_t start = bytes_.size();
    if (!converter.IsNull(value)) {
      if (type_.is_collection()) {
        bytes_.Push(kMark);
        HB_TRY(AddMembers(value, level, converter));
        bytes_.Push(type_.kind == Type::Kind::kStruct ? kTuple : kList);
        return {};
      }
      constexpr size_t kHead = 1 + sizeof(uint32_t);
      bytes_.Resize(start + kHead);
      HB_ASSIGN(const bool present, AddScalar(value, converter));
      Put(Put(&bytes_[start], kBytes), static_cast<uint32_t>(bytes_.size() - start - kHead));
      if (present) return {};
    }
    bytes_.Resize(start);
    bytes_.Push(kNone);
    return {};
  }

 private:
  Result<bool> AddScalar(Value given, ValueConverter& converter) {
    const size_t start = bytes_.size();
    HB_ASSIGN(const bool present, converter.AppendMember(encoder_, given, 0, bytes_));
    const std::string_view value = bytes_.view().substr(start);
    // A query sees a char without its padding.
    if (type_.kind == Type::Kind::kChar) bytes_.Resize(start + (value.find_last_not_of(' ') + 1));
    constexpr size_t kInMicros = std::string_view("2024-05-17 09:30:00.123456").size();
    if (type_.kind == Type::Kind::kTimestamp && value.size() > kInMicros) {
      if (!converter.MayAlter())
        return InputError(
            "{} is finer than Spark's microseconds; declare the column as a string, or "
            "give --lenient to cut it",
            Quote(value));
      bytes_.Resize(start + kInMicros);
    }
    return present;
  }

  Status AddMembers(Value collection, size_t level, ValueConverter& converter) {
    if (type_.kind == Type::Kind::kMap) {
      return converter.ForEachHiveEntry(encoder_, collection, level,
                                        [&](auto key, auto value) -> Status {
                                          bytes_.Push(kMark);
                                          HB_TRY(members_[0].Add(key, level + 2, converter));
                                          HB_TRY(members_[1].Add(value, level + 2, converter));
                                          bytes_.Push(kTuple);
                                          return {};
                                        });
    }
    MemberCursor member(type_, converter.nesting(), collection, level);
    while (member.Next())
      HB_TRY(members_[member.type_index()].Add(member.value(), member.level(), converter));
    return converter.CheckNoMoreMembers(type_, collection, member);
  }

  const Type& type_;
  ColumnEncoder encoder_;
  Buffer& bytes_;
  std::vector<Pickler> members_;
};

// Reads one file of a Hive table into batches.
class TableFileReader {
 public:
  TableFileReader(const SourceSettings& settings, const TableText& table, std::vector<Type> fields)
      : options_{.text = settings.options.text,
                 .mapping = {.schema = table.fields,
                             .keep_key = true,  // Or else a single field would give no cell.
                             .manner = Manner::kHive,
                             .lenient = settings.options.mapping.lenient}},
        settings_{options_, {}, settings.max_record_size},
        table_(table),
        fields_(std::move(fields)),
        syntax_{Nesting::Of(AsHive(options_.text))},
        converter_(options_.mapping, syntax_) {
    for (const Type& field : fields_) {
      picklers_.emplace_back(field, converter_, batch_);
      nested_.push_back(field.is_collection());
    }
  }

  // Calls `take` for each record, with its line number, and `flush` after each input batch. Returns
  // the number of lines.
  Result<uint64_t> Walk(const FileSystem& file_system, const FileStatus& file,
                        const std::function<Status(TextPiece&, uint64_t)>& take,
                        const std::function<Status()>& flush) {
    HB_ASSIGN(const auto source,
              OpenTextSource(settings_, file_system, {.files = {file}, .base = file.path}));
    uint64_t lines = 0;
    InputBatch::Origin origin;
    for (TextPiece piece;;) {
      HB_ASSIGN(const bool more, source->Next(piece, origin));
      if (!more) return lines;
      lines += piece.chunk.lines_skipped;
      piece.records.Start(piece.chunk, piece.null, nested_);
      while (piece.records.Next()) HB_TRY(take(piece, lines + piece.records.line() + 1));
      lines += piece.records.line_count();
      HB_TRY(piece.chunk.fault.Within(source->Place(0, lines + 1)));
      HB_TRY(flush());
    }
  }

  // Returns whether the record was altered. A bad one adds nothing to the batch.
  Result<bool> Add(TextPiece& piece) {
    const size_t start = batch_.size();
    if (start == 0) {
      batch_.Append(kPickleStart);
      batch_.Push(kMark);
    }
    batch_.Push(kMark);
    const Status status = AddFields(piece);
    batch_.Push(kTuple);
    const bool altered = converter_.TakeAltered();
    if (status.ok()) return altered;
    batch_.Resize(start);
    return status;
  }

  Status Flush(OutputStream& out) {
    if (batch_.empty()) return {};
    batch_.Push(kList);
    batch_.Push(kStop);
    HB_TRY(WriteFrame(out, "rows"));
    HB_TRY(WriteFrame(out, batch_.view()));
    batch_.Clear();
    return {};
  }

 private:
  static const TextOptions& AsHive(TextOptions& text) {
    text.format = TextFormat::kHive;
    text.header = false;
    return text;
  }

  Status AddFields(TextPiece& piece) {
    HB_TRY(piece.records.SplitFields());
    const Fields given = piece.records.fields();
    const bool has_more = given.size() > fields_.size();
    if (has_more && !table_.last_takes_rest) {
      if (!converter_.MayAlter())
        return InputError("expected {}, but found {} in {}; --lenient drops the extra ones",
                          CountOf(fields_.size(), "field"), given.size(),
                          Quote(piece.records.text()));
    }
    for (size_t i = 0; i < fields_.size(); ++i) {
      std::string_view text = i < given.size() ? given[i] : std::string_view();
      if (has_more && table_.last_takes_rest && i + 1 == fields_.size()) {
        rest_.Clear();
        for (const std::string_view& field : given.subspan(i)) {
          if (&field != &given[i]) rest_.Append(piece.chunk.dialect.delimiter);
          rest_.Append(field.data() == nullptr ? *piece.null : field);
        }
        text = rest_.view();
      }
      if (const Status status = picklers_[i].Add(Value::Text(text), 0, converter_); !status.ok())
        return status.Within("field " + Quote(fields_[i].name));
    }
    return {};
  }

  InputOptions options_;
  SourceSettings settings_;
  const TableText& table_;
  std::vector<Type> fields_;
  ValueSyntax syntax_;
  ValueConverter converter_;
  Buffer batch_;
  std::vector<Pickler> picklers_;
  std::vector<bool> nested_;
  Buffer rest_;
};

}  // namespace

Result<ReadCounts> WritePickledTable(const SourceSettings& settings, const TableText& table,
                                     const FileSystem& file_system, const FileStatus& file,
                                     const std::string& name, const RejectSink& rejects,
                                     OutputStream& out) {
  HB_ASSIGN(std::vector<Type> fields, ParseSchema(table.fields));
  TableFileReader reader(settings, table, std::move(fields));
  uint64_t last_line = UINT64_MAX;
  if (table.skip_last_lines > 0) {
    const auto pass = [](auto&&...) { return Status(); };
    HB_ASSIGN(last_line, reader.Walk(file_system, file, pass, pass));
    last_line -= std::min(last_line, table.skip_last_lines);
  }
  ReadCounts counts;
  const auto take = [&](TextPiece& piece, uint64_t line) -> Status {
    const std::string_view text = piece.records.text();
    if (line > last_line || text.find_first_not_of(piece.chunk.dialect.delimiter) == text.npos)
      return {};
    ++counts.records;
    const Result<bool> altered = reader.Add(piece);
    if (altered.ok()) {
      counts.altered += *altered ? 1 : 0;
      return {};
    }
    const Status reason = altered.status().Within(StrFormat("{}, line {}", name, line));
    if (++counts.rejected <= settings.options.max_bad) return rejects(text, reason.message());
    return TooManyBadRecords(reason, settings.options);
  };
  HB_TRY(reader.Walk(file_system, file, take, [&] { return reader.Flush(out); }).status());
  return counts;
}

}  // namespace hbulk
