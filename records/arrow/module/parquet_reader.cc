#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_reader.h>

#include <ranges>

#include "records/arrow/module/arrow_reader.h"

namespace hbulk {
namespace {

// Parquet numbers the leaves of its schema, of which a nested column has several.
void ListLeaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const auto& child : field.children) ListLeaves(child, leaves);
}

// What the marks in a footer say about the dates and times that its writer meant.
class WriterMarks {
 public:
  explicit WriterMarks(const parquet::FileMetaData& footer) : footer_(footer) {}

  bool is_from_spark() const { return Get("org.apache.spark.version").has_value(); }

  TimeRules RulesFor(bool is_int96) const {
    using enum TimeRules::Era;
    if (const std::optional<std::string> version = Get("org.apache.spark.version")) {
      // Spark itself compares these versions as text.
      const bool is_old = *version < "3.0.0" || Get("org.apache.spark.legacyDateTime");
      const bool has_old_int96 = *version < "3.1.0" || Get("org.apache.spark.legacyINT96");
      return {is_old ? kHybrid : kGregorian,
              (is_int96 ? has_old_int96 : is_old) ? kHybrid : kGregorian};
    }
    if (!footer_.created_by().starts_with("parquet-mr")) return {};
    // Hive, or a release of Spark that left no mark.
    const std::optional<std::string> proleptic = Get("writer.date.proleptic");
    const std::optional<std::string> zone = is_int96 ? Get("writer.time.zone") : std::nullopt;
    return {.dates = !proleptic             ? kUnknown
                     : *proleptic == "true" ? kGregorian
                                            : kHybrid,
            .timestamps = kUnknown,
            .zone = zone ? std::chrono::locate_zone(*zone) : nullptr};
  }

 private:
  std::optional<std::string> Get(std::string_view key) const {
    const auto& marks = footer_.key_value_metadata();
    if (marks == nullptr || !marks->Contains(key)) return std::nullopt;
    return marks->value(marks->FindKey(key));
  }

  const parquet::FileMetaData& footer_;
};

class ParquetReader final : public ArrowReader {
 public:
  ParquetReader(ContextPointer context, std::unique_ptr<RandomAccessFile> file, size_t memory)
      : ArrowReader(std::move(context)),
        max_buffer_(file->has_cheap_reads() ? 64 * kKiB : 4 * kMiB),
        memory_(memory),
        file_(AdaptFile(std::move(file), *context_)) {}

  bool is_from_spark() const override { return WriterMarks(*footer_).is_from_spark(); }

 private:
  arrow::Status ReadSchema() override {
    ARROW_RETURN_NOT_OK(MakeReader(arrow::TimeUnit::MICRO, 1));
    footer_ = reader_->parquet_reader()->metadata();
    std::shared_ptr<arrow::Schema> schema;
    ARROW_RETURN_NOT_OK(reader_->GetSchema(&schema));
    Describe(*schema, footer_->num_rows(), 0);
    // The first row group stands for all, in a file that may have thousands.
    if (footer_->num_row_groups() == 0) return arrow::Status::OK();
    const auto group = footer_->RowGroup(0);
    for (size_t column = 0; column < columns_.size(); ++column) {
      for (const int leaf : LeavesOf(column))
        columns_[column].bytes += group->ColumnChunk(leaf)->total_uncompressed_size();
      columns_[column].bytes *= DivideUp(rows(), std::max<int64_t>(group->num_rows(), 1));
    }
    return arrow::Status::OK();
  }

  arrow::Status Choose(const std::vector<int>& chosen, int64_t batch_rows) override {
    const WriterMarks marks(*footer_);
    std::vector<int> leaves;
    std::vector<int> int96_leaves;
    for (size_t i = 0; i < chosen.size(); ++i) {
      const size_t before = int96_leaves.size();
      for (const int leaf : LeavesOf(chosen[i])) {
        leaves.push_back(leaf);
        if (footer_->schema()->Column(leaf)->physical_type() == parquet::Type::INT96)
          int96_leaves.push_back(leaf);
      }
      rules_[i] = marks.RulesFor(int96_leaves.size() > before);
    }
    // Spark's timestamps have no finer unit than microseconds.
    if (marks.is_from_spark()) int96_leaves.clear();
    ARROW_ASSIGN_OR_RAISE(const arrow::TimeUnit::type unit, UnitThatHolds(int96_leaves));
    ARROW_RETURN_NOT_OK(MakeReader(unit, batch_rows));
    std::vector<int> groups(std::from_range, std::views::iota(0, footer_->num_row_groups()));
    return reader_->GetRecordBatchReader(groups, leaves).Value(&batches_);
  }

  arrow::Result<std::shared_ptr<arrow::RecordBatch>> ReadBatch() override {
    return batches_->Next();
  }

  arrow::Status MakeReader(arrow::TimeUnit::type int96_unit, int64_t batch_rows) {
    // Without a buffered stream, Arrow reads each column's whole chunk at once.
    parquet::ReaderProperties properties(&context_->pool);
    properties.enable_buffered_stream();
    const size_t leaves = footer_ == nullptr ? 1 : footer_->num_columns();
    properties.set_buffer_size(
        std::clamp(memory_ / 8 / std::max<size_t>(leaves, 1), 4 * kKiB, max_buffer_));
    properties.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties decoding(/*use_threads=*/false);
    decoding.set_pre_buffer(false);
    decoding.set_batch_size(batch_rows);
    decoding.set_coerce_int96_timestamp_unit(int96_unit);
    decoding.set_arrow_extensions_enabled(true);
    decoding.set_smallest_decimal_enabled(true);
    parquet::arrow::FileReaderBuilder builder;
    ARROW_RETURN_NOT_OK(builder.Open(file_, properties, footer_));
    return builder.memory_pool(&context_->pool)->properties(decoding)->Build().Value(&reader_);
  }

  std::vector<int> LeavesOf(size_t column) const {
    std::vector<int> leaves;
    ListLeaves(reader_->manifest().schema_fields[column], leaves);
    return leaves;
  }

  // INT96 holds any day and its nanoseconds, but Arrow reads it into 64 bits, and would overflow or
  // round in silence. So this looks at the values first.
  arrow::Result<arrow::TimeUnit::type> UnitThatHolds(std::span<const int> leaves) const {
    constexpr int64_t kDaysOfNanos = INT64_MAX / parquet::kNanosecondsPerDay;
    bool has_nanos = false;
    bool has_far_days = false;
    constexpr int64_t kStep = 1024;
    std::vector<parquet::Int96> values(kStep);
    std::vector<int16_t> defined(kStep);
    std::vector<int16_t> repeated(kStep);
    for (int group = 0; group < footer_->num_row_groups(); ++group) {
      for (const int leaf : leaves) {
        const auto column = reader_->parquet_reader()->RowGroup(group)->Column(leaf);
        for (auto& typed = static_cast<parquet::Int96Reader&>(*column); typed.HasNext();) {
          int64_t count = 0;
          typed.ReadBatch(kStep, defined.data(), repeated.data(), values.data(), &count);
          for (const parquet::Int96& value : std::span(values).first(count)) {
            has_nanos |= (uint64_t{value.value[1]} << 32 | value.value[0]) % 1000 != 0;
            has_far_days |=
                std::abs(value.value[2] - parquet::kJulianToUnixEpochDays) >= kDaysOfNanos;
          }
        }
      }
    }
    if (!has_nanos) return arrow::TimeUnit::MICRO;
    if (!has_far_days) return arrow::TimeUnit::NANO;
    return arrow::Status::NotImplemented(
        "its INT96 timestamps have both nanoseconds and years outside 1678 to 2261, which Arrow "
        "cannot read exactly; write those columns as strings");
  }

  size_t max_buffer_;
  size_t memory_;
  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::shared_ptr<parquet::FileMetaData> footer_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
};

}  // namespace

std::unique_ptr<ArrowReader> NewParquetReader(ContextPointer context,
                                              std::unique_ptr<RandomAccessFile> file,
                                              size_t memory) {
  return std::make_unique<ParquetReader>(std::move(context), std::move(file), memory);
}

}  // namespace hbulk
