#include "records/column_batches.h"

#include "base/frames.h"
#include "records/text/text_source.h"

namespace hbulk {
namespace {

// The values of one field or member in a batch.
class BatchColumn {
 public:
  BatchColumn(const Type& type, const ValueConverter& converter)
      : type_(type),
        encoder_(converter.EncoderFor(
            type, type.kind == Type::Kind::kBinary ? StoredForm::kHBaseBytes : StoredForm::kText)) {
    for (const Type& member : type.members) members_.emplace_back(member, converter);
    offsets_.Push(0);
  }

  // `level` is that of the first separator which the value's text may hold.
  Status Add(Value value, size_t level, ValueConverter& converter) {
    bool present = !converter.IsNull(value);
    if (type_.is_collection()) {
      HB_TRY(AddMembers(present ? value : Value(), level, converter));
    } else if (present) {
      HB_ASSIGN(present, AddScalar(value, converter));
    }
    present_.Push(present ? 1 : 0);
    offsets_.Push(static_cast<int32_t>(members_.empty() ? bytes_.size() : members_[0].size()));
    return {};
  }

  // Keeps only the first `count` values.
  void Cut(size_t count) {
    present_.Resize(count);
    offsets_.Resize(count + 1);
    if (members_.empty()) bytes_.Resize(offsets_[count]);
    for (BatchColumn& member : members_) member.Cut(offsets_[count]);
  }

  Status Write(OutputStream& out) const {
    HB_TRY(WriteFrame(out, present_.view()));
    HB_TRY(WriteFrame(
        out, {reinterpret_cast<const char*>(offsets_.data()), offsets_.size() * sizeof(int32_t)}));
    HB_TRY(WriteFrame(out, bytes_.view()));
    for (const BatchColumn& member : members_) HB_TRY(member.Write(out));
    return {};
  }

  size_t size() const { return present_.size(); }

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
                                          HB_TRY(members_[0].Add(key, level + 2, converter));
                                          return members_[1].Add(value, level + 2, converter);
                                        });
    }
    MemberCursor member(type_, converter.nesting(), collection, level);
    while (member.Next())
      HB_TRY(members_[member.type_index()].Add(member.value(), member.level(), converter));
    return converter.CheckNoMoreMembers(type_, collection, member);
  }

  const Type& type_;
  ColumnEncoder encoder_;
  Buffer present_;
  Array<int32_t> offsets_;
  Buffer bytes_;
  std::vector<BatchColumn> members_;
};

// Reads one file of a Hive table into a BatchColumn for each field.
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
      columns_.emplace_back(field, converter_);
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
    const Status status = AddFields(piece);
    const bool altered = converter_.TakeAltered();
    if (status.ok()) {
      ++rows_;
      return altered;
    }
    for (BatchColumn& column : columns_) column.Cut(rows_);
    return status;
  }

  Status Flush(OutputStream& out) {
    if (std::exchange(rows_, 0) == 0) return {};
    HB_TRY(WriteFrame(out, "rows"));
    for (BatchColumn& column : columns_) {
      HB_TRY(column.Write(out));
      column.Cut(0);
    }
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
      if (const Status status = columns_[i].Add(Value::Text(text), 0, converter_); !status.ok())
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
  std::vector<BatchColumn> columns_;
  std::vector<bool> nested_;
  size_t rows_ = 0;
  Buffer rest_;
};

}  // namespace

Result<ReadCounts> WriteColumnBatches(const SourceSettings& settings, const TableText& table,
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
