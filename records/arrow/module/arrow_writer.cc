#include "records/arrow/module/arrow_writer.h"

#include <arrow/adapters/orc/adapter.h>
#include <arrow/ipc/writer.h>
#include <arrow/util/byte_size.h>
#include <arrow/util/utf8.h>
#include <parquet/arrow/writer.h>

#include "base/errors.h"
#include "records/arrow/module/adapters.h"
#include "records/arrow/module/column_types.h"
#include "records/arrow/module/row_collector.h"

namespace hbulk {
namespace {

// Parquet and ORC get Snappy, which every reader has.
class ArrowWriter final : public ColumnarWriter {
 public:
  ArrowWriter(Options options, OutputStream& out)
      : options_(std::move(options)), out_(AdaptOutput(out, errors_)) {}

  // A writer that is destroyed would end its file, and an unfinished file must not look whole.
  ~ArrowWriter() override { (void)errors_.Note(IoError("the file was abandoned")); }

  Status Open() {
    arrow::util::InitializeUTF8();
    arrow::FieldVector fields;
    for (const Type& field : options_.fields)
      fields.push_back(arrow::field(field.name, ArrowTypeOf(field, options_.strings_as_bytes)));
    schema_ = arrow::schema(std::move(fields));
    return errors_.Run([&] { return OpenFormat(); });
  }

  Result<std::unique_ptr<RowCollector>> NewCollector() override {
    std::vector<std::unique_ptr<arrow::ArrayBuilder>> builders;
    for (const auto& field : schema_->fields()) {
      HB_TRY(errors_.Run([&] {
        return arrow::MakeBuilder(field->type(), pool_).Value(&builders.emplace_back());
      }));
    }
    return std::make_unique<ArrowRowCollector>(options_, std::move(builders));
  }

  Status Write(RowCollector& rows) override {
    return errors_.Run([&] {
      ARROW_ASSIGN_OR_RAISE(const auto batch, static_cast<ArrowRowCollector&>(rows).Take(schema_));
      return batch->num_rows() == 0 ? arrow::Status::OK() : WriteBatch(*batch);
    });
  }

  Status Finish() override {
    return errors_.Run([&] {
      if (ipc_ != nullptr) return ipc_->Close();
      if (parquet_ != nullptr) return parquet_->Close();
      // ORC's writer learns its schema from a batch, so a file without rows needs an empty one.
      ARROW_ASSIGN_OR_RAISE(const auto nothing, arrow::RecordBatch::MakeEmpty(schema_));
      ARROW_RETURN_NOT_OK(orc_->Write(*nothing));
      return orc_->Close();
    });
  }

 private:
  arrow::Status OpenFormat() {
    if (options_.format == ColumnarFormat::kParquet) {
      parquet::WriterProperties::Builder properties;
      properties.memory_pool(pool_)
          ->compression(arrow::Compression::SNAPPY)
          ->enable_page_checksum();
      properties.max_row_group_length(INT32_MAX);
      return parquet::arrow::FileWriter::Open(*schema_, pool_, out_, properties.build())
          .Value(&parquet_);
    }
    if (options_.format == ColumnarFormat::kOrc) {
      arrow::adapters::orc::WriteOptions orc;
      orc.compression = arrow::Compression::SNAPPY;
      orc.stripe_size = static_cast<int64_t>(options_.group_bytes);
      return arrow::adapters::orc::ORCFileWriter::Open(out_.get(), orc).Value(&orc_);
    }
    return (options_.format == ColumnarFormat::kArrowFile
                ? arrow::ipc::MakeFileWriter(out_, schema_)
                : arrow::ipc::MakeStreamWriter(out_, schema_))
        .Value(&ipc_);
  }

  arrow::Status WriteBatch(const arrow::RecordBatch& batch) {
    if (ipc_ != nullptr) return ipc_->WriteRecordBatch(batch);
    if (orc_ != nullptr) return orc_->Write(batch);
    if (group_bytes_ >= options_.group_bytes) {
      ARROW_RETURN_NOT_OK(parquet_->NewBufferedRowGroup());
      group_bytes_ = 0;
    }
    group_bytes_ += arrow::util::TotalBufferSize(batch);
    return parquet_->WriteRecordBatch(batch);
  }

  Options options_;
  ArrowErrors errors_{"the output"};
  arrow::MemoryPool* pool_ = arrow::system_memory_pool();
  std::shared_ptr<arrow::io::OutputStream> out_;
  std::shared_ptr<arrow::Schema> schema_;
  size_t group_bytes_ = 0;
  // One of these three is set.
  std::unique_ptr<parquet::arrow::FileWriter> parquet_;
  std::unique_ptr<arrow::adapters::orc::ORCFileWriter> orc_;
  std::shared_ptr<arrow::ipc::RecordBatchWriter> ipc_;
};

}  // namespace

Result<std::unique_ptr<ColumnarWriter>> NewArrowWriter(ColumnarWriter::Options options,
                                                       OutputStream& out) {
  auto writer = std::make_unique<ArrowWriter>(std::move(options), out);
  HB_TRY(writer->Open());
  return writer;
}

}  // namespace hbulk
