#include "records/arrow/module/adapters.h"

#include <arrow/buffer.h>
#include <arrow/result.h>
#include <arrow/util/future.h>

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

// `read` fills some of a new buffer, and returns how much.
arrow::Result<std::shared_ptr<arrow::Buffer>> ReadBuffer(int64_t size, ReadContext& context,
                                                         const auto& read) {
  ARROW_ASSIGN_OR_RAISE(auto buffer, arrow::AllocateResizableBuffer(size, &context.pool));
  ARROW_ASSIGN_OR_RAISE(const int64_t count, read(buffer->mutable_data()));
  ARROW_RETURN_NOT_OK(buffer->Resize(count, /*shrink_to_fit=*/false));
  return buffer;
}

class FileAdapter final : public arrow::io::RandomAccessFile {
 public:
  FileAdapter(std::unique_ptr<hbulk::RandomAccessFile> file, ReadContext& context)
      : file_(std::move(file)), context_(context) {}

  arrow::Result<int64_t> ReadAt(int64_t position, int64_t size, bool may_be_short,
                                void* out) override {
    const int64_t count = CountAt(position, size);
    if (count < size && !may_be_short) return arrow::Status::Invalid("the file ends too early");
    if (count == 0) return 0;
    ARROW_RETURN_NOT_OK(context_.errors.Note(
        file_->ReadAt(position, {static_cast<char*>(out), static_cast<size_t>(count)})));
    return count;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t position, int64_t size,
                                                       bool may_be_short) override {
    return ReadBuffer(CountAt(position, size), context_,
                      [&](void* out) { return ReadAt(position, size, may_be_short, out); });
  }

  arrow::Result<int64_t> ReadAt(int64_t position, int64_t size, void* out) override {
    return ReadAt(position, size, true, out);
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t position, int64_t size) override {
    return ReadAt(position, size, true);
  }
  // By default Arrow reads on a thread of its own, which may free the buffer after its pool is
  // gone.
  arrow::Future<std::shared_ptr<arrow::Buffer>> ReadAsync(const arrow::io::IOContext& /*context*/,
                                                          int64_t position, int64_t size,
                                                          bool may_be_short) override {
    return ReadAt(position, size, may_be_short);
  }
  arrow::Future<std::shared_ptr<arrow::Buffer>> ReadAsync(const arrow::io::IOContext& context,
                                                          int64_t position, int64_t size) override {
    return ReadAsync(context, position, size, true);
  }

  arrow::Result<int64_t> Read(int64_t size, void* out) override {
    return ReadAt(Advance(size), size, out);
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t size) override {
    return ReadAt(Advance(size), size);
  }

  arrow::Status Seek(int64_t position) override {
    position_ = position;
    return arrow::Status::OK();
  }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Result<int64_t> GetSize() override { return static_cast<int64_t>(file_->size()); }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  // A damaged file can give any numbers.
  int64_t CountAt(int64_t position, int64_t size) const {
    const auto end = static_cast<int64_t>(file_->size());
    return position < 0 || position > end ? 0 : std::clamp<int64_t>(size, 0, end - position);
  }
  int64_t Advance(int64_t size) {
    return std::exchange(position_, position_ + CountAt(position_, size));
  }

  std::unique_ptr<hbulk::RandomAccessFile> file_;
  ReadContext& context_;
  int64_t position_ = 0;
};

class OutputAdapter final : public arrow::io::OutputStream {
 public:
  OutputAdapter(hbulk::OutputStream& out, ArrowErrors& errors) : out_(out), errors_(errors) {}

  using Writable::Write;
  arrow::Status Write(const void* bytes, int64_t size) override {
    position_ += size;
    // After an error nothing more is written. To fail again could throw in a destructor.
    if (errors_.has_noted()) return arrow::Status::OK();
    return errors_.Note(out_.Write({static_cast<const char*>(bytes), static_cast<size_t>(size)}));
  }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  hbulk::OutputStream& out_;
  ArrowErrors& errors_;
  int64_t position_ = 0;
};

}  // namespace

arrow::Status ArrowErrors::Note(const Status& error) {
  if (error.ok()) return arrow::Status::OK();
  const std::lock_guard lock(mutex_);
  if (noted_.ok()) noted_ = error.code() == Status::Code::kUsage ? error.Within(name_) : error;
  return arrow::Status::IOError(error.message());
}

Status ArrowErrors::Explain(const arrow::Status& status) {
  const std::lock_guard lock(mutex_);
  if (status.ok() || !noted_.ok()) return noted_;
  if (status.IsOutOfMemory()) return OutOfMemoryError();
  const std::string reason = Escape(Trim(status.message()));
  if (status.IsNotImplemented()) return UnsupportedError("{}: {}", name_, status.message());
  if (ToLower(reason).contains("crypt")) {
    return UnsupportedError(
        "{} is encrypted; have a program that has its keys write it again without encryption",
        name_);
  }
  return CorruptError("{} is cut short or damaged ({}); copy or write it again", name_, reason);
}

arrow::Status BudgetPool::Allocate(int64_t size, int64_t alignment, uint8_t** out) {
  if (size < 0) return arrow::Status::Invalid("a buffer has a negative size");
  if (budget_.used.fetch_add(size) + size > budget_.limit) {
    budget_.used -= size;
    return errors_.Note(UsageError(
        "decoding it takes more than {}, which is a quarter of --memory; give more, or write the "
        "file in smaller batches or pages",
        FormatSize(budget_.limit)));
  }
  *out = static_cast<uint8_t*>(std::aligned_alloc(alignment, RoundUp(size + kPadding, alignment)));
  if (*out != nullptr) return arrow::Status::OK();
  budget_.used -= size;
  return errors_.Note(OutOfMemoryError());
}

arrow::Status BudgetPool::Reallocate(int64_t old_size, int64_t new_size, int64_t alignment,
                                     uint8_t** bytes) {
  uint8_t* moved = nullptr;
  ARROW_RETURN_NOT_OK(Allocate(new_size, alignment, &moved));
  std::copy_n(*bytes, std::min(old_size, new_size), moved);
  Free(std::exchange(*bytes, moved), old_size, alignment);
  return arrow::Status::OK();
}

void BudgetPool::Free(uint8_t* bytes, int64_t size, int64_t /*alignment*/) {
  budget_.used -= size;
  std::free(bytes);
}

std::shared_ptr<arrow::io::RandomAccessFile> AdaptFile(std::unique_ptr<RandomAccessFile> file,
                                                       ReadContext& context) {
  return std::make_shared<FileAdapter>(std::move(file), context);
}

std::shared_ptr<arrow::io::OutputStream> AdaptOutput(OutputStream& out, ArrowErrors& errors) {
  return std::make_shared<OutputAdapter>(out, errors);
}

arrow::Result<int64_t> StreamAdapter::Read(int64_t size, void* out) {
  const Result<size_t> count = stream_->Read({static_cast<char*>(out), static_cast<size_t>(size)});
  ARROW_RETURN_NOT_OK(context_.errors.Note(count.status()));
  ran_out_ = ran_out_ || std::cmp_less(*count, size);
  position_ += static_cast<int64_t>(*count);
  return static_cast<int64_t>(*count);
}

arrow::Result<std::shared_ptr<arrow::Buffer>> StreamAdapter::Read(int64_t size) {
  return ReadBuffer(size, context_, [&](void* out) { return Read(size, out); });
}

}  // namespace hbulk
