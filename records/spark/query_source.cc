#include "records/spark/query_source.h"

#include <ranges>
#include <set>

#include "base/frames.h"
#include "base/pipeline.h"
#include "records/arrow/columnar_batch.h"
#include "records/arrow/input_columns.h"
#include "records/text/chunk_reader.h"
#include "records/value/civil_time.h"

namespace hbulk {
namespace {

// On HDFS, reading a file's description is mostly waiting.
constexpr size_t kCheckedAtOnce = 32;

// The query's columns, and which of them --order-by names.
struct QueryFields {
  static Result<QueryFields> Of(const SparkQuery& query) {
    QueryFields fields;
    HB_ASSIGN(fields.types, ParseSchema(query.schema));
    if (query.order_by.empty()) return fields;
    const auto name_of = [](const Type& type) -> std::string_view { return type.name; };
    fields.order = NameIndex(fields.types, name_of).Only(query.order_by);
    if (!fields.order) {
      const std::vector<std::string> names(std::from_range,
                                           fields.types | std::views::transform(&Type::name));
      return UsageError("--order-by must name one of {}", Join(names, ", "));
    }
    if (const Type& type = fields.types[*fields.order];
        type.kind != Type::Kind::kInteger && !type.is_time())
      return UsageError("--order-by must name a whole number, a date or a timestamp");
    return fields;
  }

  SourceFields ForMapping() const { return {.fields = types, .syntax = {Nesting(), true}}; }

  std::vector<Type> types;
  std::optional<size_t> order;
};

Result<int64_t> PlaceOf(Value value) {
  if (value.is_null()) return InputError("the column of --order-by is null in some row");
  if (!value.is_text()) return value.integer();
  const std::optional<CivilTime> time = CivilTime::Parse(value.text());
  if (!time) return InputError("--order-by cannot use the time {}", Quote(value.text()));
  int64_t micros = 0;
  for (size_t digit = 3; digit < 6; ++digit)
    micros = micros * 10 + (digit < time->fraction.size() ? time->fraction[digit] - '0' : 0);
  return time->ToMillis() * 1000 + micros;
}

// Makes a whole Arrow stream of Spark's batches, which come without a schema or an end mark.
class BatchStream final : public InputStream, private OutputStream {
 public:
  BatchStream(InputStream& in, size_t max_batch_bytes)
      : in_(in), max_batch_bytes_(max_batch_bytes) {}

  // A stream without rows is a schema and an end mark. Spark's strings may hold any bytes.
  Status Start(const ArrowModule& arrow, const std::vector<Type>& fields) {
    HB_ASSIGN(const auto writer, arrow.NewWriter({.format = ColumnarFormat::kArrowStream,
                                                  .fields = fields,
                                                  .strings_as_bytes = true},
                                                 *this));
    HB_TRY(writer->Finish());
    constexpr size_t kEndMarkSize = 8;
    rest_ = frame_.view().substr(0, frame_.size() - kEndMarkSize);
    end_mark_ = frame_.view().substr(rest_.size());
    return {};
  }

  Result<size_t> Read(std::span<char> to) override {
    size_t done = 0;
    while (done < to.size()) {
      if (rest_.empty()) {
        if (has_ended_) break;
        HB_ASSIGN(const bool more, ReadFrame(in_, frame_));
        has_ended_ = !more;
        rest_ = more ? frame_.view() : end_mark_;
        if (rest_.size() > max_batch_bytes_) {
          return InputError(
              "a batch of rows takes {}, which is too much for a task's --memory; raise that, or "
              "lower spark.sql.execution.arrow.maxRecordsPerBatch",
              FormatSize(rest_.size()));
        }
      }
      const size_t count = rest_.copy(&to[done], to.size() - done);
      rest_.remove_prefix(count);
      done += count;
    }
    return done;
  }

 private:
  Status Write(std::string_view bytes) override {
    frame_.Append(bytes);
    return {};
  }

  InputStream& in_;
  size_t max_batch_bytes_;
  Buffer frame_;
  std::string_view rest_;
  std::string end_mark_;
  bool has_ended_ = false;
};

// One stream or file, and its column for each of the query's.
struct QueryPart {
  std::unique_ptr<ColumnarFile> file;
  std::vector<int> columns;
  uint64_t size = 0;
};

Result<QueryPart> OpenParquetPart(const FileSystem& file_system, const Path& path,
                                  std::span<const std::string> names, std::span<const Type> types,
                                  ArrowBudget& budget) {
  HB_ASSIGN(const ArrowModule* arrow, LoadArrowModule());
  HB_ASSIGN(std::unique_ptr<RandomAccessFile> opened, file_system.Open(path));
  QueryPart part{.size = opened->size()};
  HB_ASSIGN(part.file, arrow->OpenFile(ColumnarFormat::kParquet, std::move(opened), budget));
  const std::vector<ColumnInfo>& columns = part.file->columns();
  const NameIndex index(
      columns, [](const ColumnInfo& column) -> std::string_view { return column.type.name; });
  for (const auto& [name, type] : std::views::zip(names, types)) {
    const std::optional<size_t> number = index.Only(name);
    const std::string wanted = type.ToString();
    // Spark has rules of its own for the times that other programs have written.
    const bool may_hold_times = wanted.contains("date") || wanted.contains("timestamp");
    if (!number || !columns[*number].refusal.empty() || columns[*number].is_null ||
        columns[*number].type.ToString() != wanted ||
        (may_hold_times && !part.file->is_from_spark())) {
      return UnsupportedError("{} does not hold the column {} as the query has it", path,
                              Quote(name));
    }
    part.columns.push_back(static_cast<int>(*number));
  }
  return part;
}

class QuerySource final : public RecordSource {
 public:
  using Opener = std::function<Result<QueryPart>(size_t part, std::span<const Type>, ArrowBudget&)>;

  static Result<std::unique_ptr<RecordSource>> Open(SourceSettings settings,
                                                    const SparkQuery& query,
                                                    std::vector<std::string> names, Opener open,
                                                    RowOrder& order) {
    std::unique_ptr<QuerySource> source(new QuerySource(std::move(settings), query.memory, order));
    source->names_ = std::move(names);
    source->open_ = std::move(open);
    HB_ASSIGN(source->fields_, QueryFields::Of(query));
    HB_TRY(
        source->Resolve(source->settings().options.mapping, source->fields_.ForMapping()).status());
    return source;
  }

  std::unique_ptr<InputBatch> NewBatch() override { return std::make_unique<Batch>(*this); }

  std::string Place(size_t part, uint64_t line) const override {
    return StrFormat("{}, row {}", names_[part], line);
  }
  uint64_t total_bytes() const override { return 0; }

 private:
  class Batch final : public ColumnarBatch {
   public:
    explicit Batch(QuerySource& source) : ColumnarBatch(source), source_(source) {}

    Result<bool> Fetch() override {
      HB_ASSIGN(rows_, source_.Next());
      file_ = source_.file_;
      origin_ = {.bytes = rows_.bytes, .part = source_.next_part_ - 1};
      return rows_.count > 0;
    }

   private:
    QuerySource& source_;
  };

  QuerySource(SourceSettings settings, size_t memory, RowOrder& order)
      : RecordSource(std::move(settings)), budget_{memory}, order_(order) {}

  // Returns no rows at the end.
  Result<ColumnLanes::Rows> Next() {
    for (;; lanes_.reset()) {
      if (!lanes_) {
        if (next_part_ == names_.size()) return ColumnLanes::Rows();
        HB_TRY(StartPart(next_part_++));
      }
      HB_ASSIGN(ColumnLanes::Rows rows, lanes_->Next(Chunk::kSize));
      if (rows.count == 0) continue;
      bytes_read_ += rows.bytes;
      if (fields_.order) HB_TRY(ReadOrder(rows));
      return rows;
    }
  }

  Status StartPart(size_t number) {
    HB_ASSIGN(QueryPart part, open_(number, fields_.types, budget_));
    const std::vector<bool> used = first_mapping()->UsedInputs();
    std::set<int> wanted;
    for (size_t field = 0; field < used.size(); ++field) {
      if (used[field] || field == fields_.order) wanted.insert(part.columns[field]);
    }
    // The rows count even if the mapping uses no column.
    const auto chosen = wanted.empty() ? std::vector{0} : std::vector(std::from_range, wanted);
    const auto place_of = [&](size_t field) -> size_t {
      return std::ranges::lower_bound(chosen, part.columns[field]) - chosen.begin();
    };
    auto file = std::make_shared<FileFields>();
    for (size_t field = 0; field < used.size(); ++field) {
      const Type& stored = fields_.types[field];
      if (!used[field]) continue;
      const bool is_retyped = first_mapping()->inputs()[field].ToString() != stored.ToString();
      file->columns.push_back({0, place_of(field), field, is_retyped});
    }
    file_ = std::move(file);
    if (fields_.order) order_column_ = place_of(*fields_.order);
    uint64_t bytes = 0;
    for (const int column : chosen) bytes += part.file->columns()[column].bytes;
    HB_TRY(part.file->Start(chosen, RowsInBatch(bytes, part.file->rows(), chosen.size(), budget_)));
    started_ = std::move(part.file);
    lanes_.emplace(names_[number], 1, [this](size_t) { return std::move(started_); });
    return {};
  }

  Status ReadOrder(const ColumnLanes::Rows& rows) {
    order_.first_row += order_.places.size();
    order_.places.clear();
    ValueArena arena;
    std::vector<Value> values(rows.count);
    std::vector<ColumnBatch::Fault> faults;
    rows.parts[0].batch->Read(order_column_, rows.parts[0].first, values, arena, faults);
    if (!faults.empty()) return faults[0].reason.Within("--order-by");
    for (const Value value : values) {
      HB_ASSIGN(order_.places.emplace_back(), PlaceOf(value));
    }
    return {};
  }

  ArrowBudget budget_;
  RowOrder& order_;
  QueryFields fields_;
  std::vector<std::string> names_;  // By part.
  Opener open_;
  size_t next_part_ = 0;
  // These are of the part that is being read.
  std::unique_ptr<ColumnarFile> started_;
  std::optional<ColumnLanes> lanes_;
  std::shared_ptr<const FileFields> file_;
  size_t order_column_ = 0;
};

}  // namespace

Result<Mapping> MappingOfQuery(const SourceSettings& settings, const SparkQuery& query) {
  HB_ASSIGN(const QueryFields fields, QueryFields::Of(query));
  SourceFields source = fields.ForMapping();
  source.table_families = settings.table_families;
  HB_ASSIGN(Mapping mapping, Mapping::Resolve(settings.options.mapping, source));
  const std::vector<bool> used = mapping.UsedInputs();
  for (size_t i = 0; i < used.size(); ++i) {
    if (used[i]) HB_TRY(CheckCanReadAs(fields.types[i], "the query", mapping.inputs()[i]));
  }
  return mapping;
}

Result<std::unique_ptr<RecordSource>> OpenQueryBatches(SourceSettings settings,
                                                       const SparkQuery& query, std::string name,
                                                       InputStream& in, RowOrder& order) {
  const auto open = [&in, name](size_t, std::span<const Type> types,
                                ArrowBudget& budget) -> Result<QueryPart> {
    HB_ASSIGN(const ArrowModule* arrow, LoadArrowModule());
    auto stream = std::make_unique<BatchStream>(in, budget.limit / 2);
    HB_TRY(stream->Start(*arrow, {types.begin(), types.end()}));
    QueryPart part{
        .columns = {std::from_range, std::views::iota(0, static_cast<int>(types.size()))}};
    HB_ASSIGN(part.file, arrow->OpenStream(std::move(stream), name, budget));
    return part;
  };
  return QuerySource::Open(std::move(settings), query, {std::move(name)}, open, order);
}

Result<std::vector<uint64_t>> CheckQueryFiles(const SparkQuery& query,
                                              const FileSystem& file_system,
                                              const QueryFiles& files) {
  HB_ASSIGN(const QueryFields fields, QueryFields::Of(query));
  ArrowBudget budget{query.memory};
  std::vector<uint64_t> sizes(files.paths.size());
  HB_TRY(ParallelFor(kCheckedAtOnce, sizes.size(), [&](size_t i) -> Status {
    HB_ASSIGN(const QueryPart part,
              OpenParquetPart(file_system, files.paths[i], files.columns, fields.types, budget));
    sizes[i] = part.size;
    return {};
  }));
  return sizes;
}

Result<std::unique_ptr<RecordSource>> OpenQueryFiles(SourceSettings settings,
                                                     const SparkQuery& query,
                                                     const FileSystem& file_system,
                                                     QueryFiles files, RowOrder& order) {
  const auto open = [&file_system, files](size_t part, std::span<const Type> types,
                                          ArrowBudget& budget) {
    return OpenParquetPart(file_system, files.paths[part], files.columns, types, budget);
  };
  return QuerySource::Open(std::move(settings), query, std::move(files.paths), open, order);
}

}  // namespace hbulk
