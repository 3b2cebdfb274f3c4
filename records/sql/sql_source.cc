#include "records/sql/sql_source.h"

#include "base/errors.h"
#include "records/habits.h"
#include "records/sql/database.h"

namespace hbulk {
namespace {

static_assert(Database::kNull == InputBatch::kNull);

class SqlSource final : public RecordSource {
 public:
  explicit SqlSource(SourceSettings settings) : RecordSource(std::move(settings)) {}

  Status Start() {
    const InputOptions& options = settings().options;
    const TextOptions& text = options.text;
    if (text.format || !text.delimiter.empty() || text.quote || text.escape || text.header ||
        text.null || text.skip_lines > 0 || (checks_utf8() && !SameName(text.charset, "utf-8"))) {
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
    HB_ASSIGN(mapping_, Resolve(options.mapping, source));
    return {};
  }

  Result<bool> Next(InputBatch& batch) override {
    batch.kind = InputBatch::Kind::kRows;
    batch.mapping = mapping_;
    batch.raw_fields = raw_fields_;
    Buffer& values = batch.chunk.text;
    values.ClearAndTrim(4 * Chunk::kSize);
    values.Room(0);
    batch.value_sizes.Clear();
    while (!ended_ && values.size() + sizeof(uint32_t) * batch.value_sizes.size() < Chunk::kSize) {
      const size_t start = values.size();
      const size_t limit = settings().max_record_size;
      HB_ASSIGN(const bool more, database_->Fetch(values, batch.value_sizes));
      ended_ = !more;
      ++rows_;
      if (values.size() - start > limit) return RecordTooLarge(limit).Within(Place(0, rows_));
    }
    bytes_read_ += values.size();
    return !batch.value_sizes.empty();
  }

  std::string Place(size_t /*part*/, uint64_t line) const override {
    return StrFormat("query, row {}", line);
  }

  uint64_t total_bytes() const override { return 0; }

 private:
  std::unique_ptr<Database> database_;
  std::shared_ptr<const Mapping> mapping_;
  std::vector<bool> raw_fields_;
  uint64_t rows_ = 0;
  bool ended_ = false;
};

}  // namespace

Result<std::unique_ptr<RecordSource>> OpenSqlSource(SourceSettings settings) {
  auto source = std::make_unique<SqlSource>(std::move(settings));
  HB_TRY(source->Start());
  return source;
}

}  // namespace hbulk
