#include "records/sql/sql_source.h"

#include "base/errors.h"
#include "records/habits.h"
#include "records/query_batch.h"
#include "records/sql/database.h"

namespace hbulk {
namespace {

class SqlSource final : public RecordSource {
 public:
  explicit SqlSource(SourceSettings settings) : RecordSource(std::move(settings)) {}

  Status Start() {
    const InputOptions& options = settings().options;
    const TextOptions& text = options.text;
    if (text.format || !text.delimiter.empty() || text.quote || text.escape || text.header ||
        text.null || text.skip_lines > 0 ||
        (settings().checks_utf8() && !SameName(text.charset, "utf-8"))) {
      return UsageError("a query gives values, not text; leave out the options for text files");
    }
    const MappingOptions& mapping = options.mapping;
    const bool like_jdbc = HabitsOf(mapping).like_jdbc;
    const bool has_times = !mapping.timestamp_field.empty() ||
                           mapping.columns.contains("HBASE_TS_KEY") ||
                           mapping.columns.contains(":timestamp");
    HB_ASSIGN(database_,
              Database::Connect(options.sql, {.like_jdbc = like_jdbc,
                                              .in_utc = !like_jdbc || has_times,
                                              .max_row_size = settings().max_record_size}));
    SourceFields source{.syntax = {NestingOfText(), true}};
    HB_ASSIGN(source.fields, database_->Run(options.sql.query));
    for (const Type& field : source.fields)
      raw_fields_.push_back(field.kind == Type::Kind::kBinary);
    return Resolve(options.mapping, source).status();
  }

  std::unique_ptr<InputBatch> NewBatch() override { return std::make_unique<Batch>(*this); }

  std::string Place(size_t /*part*/, uint64_t line) const override {
    return StrFormat("query, row {}", line);
  }

  // A database's client library loads OpenSSL, and holds a row up to four times.
  size_t memory() const override { return 6 * kMiB + 4 * settings().max_record_size; }
  uint64_t total_bytes() const override { return 0; }

 private:
  class Batch final : public QueryBatch {
   public:
    explicit Batch(SqlSource& source) : QueryBatch(source, source.raw_fields_), source_(source) {}

    Result<bool> Fetch() override {
      HB_TRY(source_.FetchRows(rows_));
      origin_.bytes = rows_.memory();
      return rows_.value_count() > 0;
    }

   private:
    SqlSource& source_;
  };

  Status FetchRows(QueryRows& rows) {
    const size_t limit = settings().max_record_size;
    rows.Clear();
    while (!ended_ && rows.memory() < Chunk::kSize) {
      const size_t start = rows.bytes().size();
      HB_ASSIGN(const bool more, database_->Fetch(rows));
      ended_ = !more;
      ++row_count_;
      if (rows.bytes().size() - start > limit)
        return RecordTooLarge(limit).Within(Place(0, row_count_));
    }
    bytes_read_ += rows.data_size();
    return {};
  }

  std::unique_ptr<Database> database_;
  std::vector<bool> raw_fields_;
  uint64_t row_count_ = 0;
  bool ended_ = false;
};

}  // namespace

Result<std::unique_ptr<RecordSource>> OpenSqlSource(SourceSettings settings) {
  auto source = std::make_unique<SqlSource>(std::move(settings));
  HB_TRY(source->Start());
  return source;
}

}  // namespace hbulk
