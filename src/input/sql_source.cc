#include "hbulk/input/sql_source.h"

#include "hbulk/base/errors.h"
#include "hbulk/input/odbc.h"

namespace hbulk {
namespace {

static_assert(OdbcQuery::kNull == Piece::kNull);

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
    HB_ASSIGN(query_, OdbcQuery::Connect(options.sql));
    SourceFields source{.syntax = {NestingOfText(), true}};
    HB_ASSIGN(source.fields, query_->Run(options.sql.query));
    for (Type& field : source.fields) {
      raw_fields_.push_back(field.kind == Type::Kind::kBinary);
      // Sqoop keeps each number's own scale, which drivers do not always report.
      if (options.mapping.manner == Manner::kSqoop &&
          (field.kind == Type::Kind::kDecimal || field.kind == Type::Kind::kInteger)) {
        field.kind = Type::Kind::kString;
      }
    }
    HB_ASSIGN(mapping_, Resolve(options.mapping, source));
    return {};
  }

  Result<bool> Next(Piece& piece) override {
    piece.kind = Piece::Kind::kRows;
    piece.mapping = mapping_;
    piece.raw_fields = raw_fields_;
    Buffer& values = piece.chunk.text;
    values.ClearAndTrim(4 * Chunk::kSize);
    values.Room(0);
    piece.value_sizes.Clear();
    while (!ended_ && values.size() + sizeof(uint32_t) * piece.value_sizes.size() < Chunk::kSize) {
      const size_t start = values.size();
      const size_t limit = settings().max_record_size;
      HB_ASSIGN(const bool more, query_->Fetch(limit, values, piece.value_sizes));
      ended_ = !more;
      ++rows_;
      if (values.size() - start > limit) return RecordTooLarge(limit).Within(Place(0, rows_));
    }
    bytes_read_ += values.size();
    return !piece.value_sizes.empty();
  }

  std::string Place(size_t /*part*/, uint64_t line) const override {
    return StrFormat("query, row {}", line);
  }

  uint64_t total_bytes() const override { return 0; }

 private:
  std::unique_ptr<OdbcQuery> query_;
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
