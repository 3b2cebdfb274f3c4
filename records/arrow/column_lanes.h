#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

#include "records/arrow/arrow_module.h"

namespace hbulk {

// The rows to decode at once, of `columns` that take `bytes` in all of a file's `rows`.
size_t RowsInBatch(uint64_t bytes, uint64_t rows, size_t columns, const ArrowBudget& budget);

// Reads one file's rows in order, on several threads. The columns are divided among lanes, each
// with a reader of its own that may run a few batches ahead. So even a file of one row group is
// decoded in parallel, and the memory does not grow with the size of a row group. Thread-safe.
class ColumnLanes {
 public:
  // Returns the lane's reader, started on the lane's columns.
  using Opener = std::function<Result<std::unique_ptr<ColumnarFile>>(size_t lane)>;

  // The same rows in every lane.
  struct Rows {
    struct Part {
      std::shared_ptr<const ColumnBatch> batch;
      size_t first;
    };

    std::vector<Part> parts;  // By lane.
    size_t count = 0;
    size_t bytes = 0;
  };

  ColumnLanes(std::string name, size_t lanes, Opener open)
      : name_(std::move(name)), open_(std::move(open)), lanes_(lanes) {}

  // Decodes one batch, or returns false if no lane has room for one.
  bool ReadAhead();

  // Returns about `bytes` of rows, or no rows at the end. Only one thread at a time may call it.
  Result<Rows> Next(size_t bytes);

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Ready {
    std::shared_ptr<const ColumnBatch> batch;
    size_t bytes_a_row;
    size_t taken = 0;
  };

  struct Lane {
    std::unique_ptr<ColumnarFile> reader;
    std::deque<Ready> ready;
    size_t ready_bytes = 0;
    bool busy = false;
    bool ended = false;
    Status error;
  };

  bool Advance(Lock& lock);

  std::string name_;
  Opener open_;
  std::mutex mutex_;
  std::condition_variable advanced_;
  std::vector<Lane> lanes_;
};

}  // namespace hbulk
