// hbulk's files, memory budget and errors, in the shapes that Arrow takes.
#pragma once

#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>

#include <mutex>

#include "records/arrow/arrow_module.h"

namespace hbulk {

// Arrow's readers reword the errors of the files and the pool that they call. So those note their
// own errors here, which then outrank Arrow's. Thread-safe.
class ArrowErrors {
 public:
  explicit ArrowErrors(std::string name) : name_(std::move(name)) {}

  arrow::Status Note(const Status& error);
  bool has_noted() {
    const std::lock_guard lock(mutex_);
    return !noted_.ok();
  }

  // Runs `work`, which returns an arrow::Status or throws, as Parquet's and ORC's libraries do.
  // NotImplemented stands for a sound file that hbulk cannot take, and its message has the cure.
  Status Run(const auto& work) try { return Explain(work()); } catch (const std::bad_alloc&) {
    return Explain(arrow::Status::OutOfMemory(""));
  } catch (const std::exception& error) {
    return Explain(arrow::Status::Invalid(error.what()));
  }

 private:
  Status Explain(const arrow::Status& status);

  std::string name_;
  std::mutex mutex_;
  Status noted_;
};

// Counts against a budget, and pads every buffer, so that values can be copied straight out of it.
class BudgetPool final : public arrow::MemoryPool {
 public:
  BudgetPool(ArrowBudget& budget, ArrowErrors& errors) : budget_(budget), errors_(errors) {}

  arrow::Status Allocate(int64_t size, int64_t alignment, uint8_t** out) override;
  arrow::Status Reallocate(int64_t old_size, int64_t new_size, int64_t alignment,
                           uint8_t** bytes) override;
  void Free(uint8_t* bytes, int64_t size, int64_t alignment) override;

  int64_t bytes_allocated() const override { return static_cast<int64_t>(budget_.used); }
  int64_t total_bytes_allocated() const override { return 0; }
  int64_t num_allocations() const override { return 0; }
  std::string backend_name() const override { return "hbulk"; }

 private:
  ArrowBudget& budget_;
  ArrowErrors& errors_;
};

// What a reader's files and batches need for as long as any of them lives.
struct ReadContext {
  ReadContext(std::string name, ArrowBudget& budget)
      : errors(std::move(name)), pool(budget, errors) {}

  ArrowErrors errors;
  BudgetPool pool;
};

// The context, or the errors and the stream, must outlive the result.
std::shared_ptr<arrow::io::RandomAccessFile> AdaptFile(std::unique_ptr<RandomAccessFile> file,
                                                       ReadContext& context);
std::shared_ptr<arrow::io::OutputStream> AdaptOutput(OutputStream& out, ArrowErrors& errors);

class StreamAdapter final : public arrow::io::InputStream {
 public:
  StreamAdapter(std::unique_ptr<hbulk::InputStream> stream, ReadContext& context)
      : stream_(std::move(stream)), context_(context) {}

  // Whether a read has asked for more than was left.
  bool ran_out() const { return ran_out_; }

  arrow::Result<int64_t> Read(int64_t size, void* out) override;
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t size) override;
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  std::unique_ptr<hbulk::InputStream> stream_;
  ReadContext& context_;
  int64_t position_ = 0;
  bool ran_out_ = false;
};

}  // namespace hbulk
