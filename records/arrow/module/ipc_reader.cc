// Arrow's own formats. Their bytes are used as they lie in the file, so every batch is checked
// whole.
#include <arrow/ipc/reader.h>

#include "records/arrow/module/arrow_reader.h"

namespace hbulk {
namespace {

arrow::ipc::IpcReadOptions IpcOptions(ReadContext& context, std::vector<int> columns = {}) {
  arrow::ipc::IpcReadOptions options;
  options.memory_pool = &context.pool;
  options.use_threads = false;
  options.included_fields = std::move(columns);
  return options;
}

class IpcFileReader final : public ArrowReader {
 public:
  IpcFileReader(ContextPointer context, std::unique_ptr<RandomAccessFile> file)
      : ArrowReader(std::move(context)), file_(AdaptFile(std::move(file), *context_)) {}

 private:
  arrow::Status ReadSchema() override {
    ARROW_RETURN_NOT_OK(Choose({}, 0));
    Describe(*reader_->schema(), 0, 0);
    return arrow::Status::OK();
  }

  arrow::Status Choose(const std::vector<int>& chosen, int64_t /*batch_rows*/) override {
    return arrow::ipc::RecordBatchFileReader::Open(file_, IpcOptions(*context_, chosen))
        .Value(&reader_);
  }

  arrow::Result<std::shared_ptr<arrow::RecordBatch>> ReadBatch() override {
    if (next_ == reader_->num_record_batches()) return nullptr;
    ARROW_ASSIGN_OR_RAISE(auto batch, reader_->ReadRecordBatch(next_++));
    ARROW_RETURN_NOT_OK(batch->ValidateFull());
    return batch;
  }

  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> reader_;
  int next_ = 0;
};

class IpcStreamReader final : public ArrowReader {
 public:
  IpcStreamReader(ContextPointer context, std::unique_ptr<InputStream> stream)
      : ArrowReader(std::move(context)), stream_(std::move(stream), *context_) {}

 private:
  arrow::Status ReadSchema() override {
    ARROW_ASSIGN_OR_RAISE(
        reader_, arrow::ipc::RecordBatchStreamReader::Open(&stream_, IpcOptions(*context_)));
    Describe(*reader_->schema(), 0, 0);
    return arrow::Status::OK();
  }

  arrow::Status Choose(const std::vector<int>& chosen, int64_t /*batch_rows*/) override {
    chosen_ = chosen;
    return arrow::Status::OK();
  }

  arrow::Result<std::shared_ptr<arrow::RecordBatch>> ReadBatch() override {
    ARROW_ASSIGN_OR_RAISE(auto batch, reader_->Next());
    if (batch == nullptr) {
      // Arrow takes a stream that is cut between two batches for a whole one.
      if (stream_.ran_out()) return arrow::Status::Invalid("the stream lacks its end mark");
      char byte = 0;
      ARROW_ASSIGN_OR_RAISE(const int64_t more, stream_.Read(1, &byte));
      if (more > 0) return arrow::Status::Invalid("more follows the stream's end mark");
      return nullptr;
    }
    ARROW_ASSIGN_OR_RAISE(batch, batch->SelectColumns(chosen_));
    ARROW_RETURN_NOT_OK(batch->ValidateFull());
    return batch;
  }

  StreamAdapter stream_;
  std::shared_ptr<arrow::ipc::RecordBatchStreamReader> reader_;
  std::vector<int> chosen_;
};

}  // namespace

std::unique_ptr<ArrowReader> NewIpcFileReader(ContextPointer context,
                                              std::unique_ptr<RandomAccessFile> file) {
  return std::make_unique<IpcFileReader>(std::move(context), std::move(file));
}

std::unique_ptr<ArrowReader> NewIpcStreamReader(ContextPointer context,
                                                std::unique_ptr<InputStream> stream) {
  return std::make_unique<IpcStreamReader>(std::move(context), std::move(stream));
}

}  // namespace hbulk
