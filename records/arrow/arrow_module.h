// What hbulk asks of Apache Arrow. The code in module/ implements it, as a shared library that is
// loaded on first use. No other code includes Arrow's headers.
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "hbulk/file.h"
#include "records/value/schema.h"
#include "records/value/value_arena.h"

namespace hbulk {

enum class ColumnarFormat : uint8_t { kParquet, kOrc, kArrowFile, kArrowStream };

// One of a file's top-level columns.
struct ColumnInfo {
  Type type;             // With the column's name.
  std::string refusal;   // If not empty, hbulk has no type for the column, and this is Arrow's.
  bool is_null = false;  // The file gives the column no type, since it has only nulls.
  uint64_t bytes = 0;    // An estimate, for sharing out the work.
};

// Bounds the memory of the buffers that Arrow holds for one job. Thread-safe.
struct ArrowBudget {
  const size_t limit;
  std::atomic<size_t> used = 0;
};

// Some decoded rows of the chosen columns. Thread-safe.
class ColumnBatch {
 public:
  // Why the value in a row cannot be read, with the row counted from the first that was asked for.
  struct Fault {
    size_t row;
    Status reason;
  };

  virtual ~ColumnBatch() = default;

  virtual size_t rows() const = 0;
  virtual size_t bytes() const = 0;

  // Sets one of `values` for each row from `first` on. Booleans, integers, floats and collections
  // get their own kinds, and a binary value is its bytes. Any other type becomes text, as Hive
  // prints it. All text is padded, and lies in the batch or in `arena`.
  virtual void Read(size_t column, size_t first, std::span<Value> values, ValueArena& arena,
                    std::vector<Fault>& faults) const = 0;
};

// One reading of a file, from start to end. Every error names the file. Not thread-safe.
class ColumnarFile {
 public:
  virtual ~ColumnarFile() = default;

  virtual const std::vector<ColumnInfo>& columns() const = 0;
  virtual uint64_t rows() const = 0;  // Zero if unknown.
  virtual bool is_from_spark() const { return false; }

  // Call once, before Next. `chosen` is ascending and not empty, and numbers the batches' columns.
  // Arrow's own formats keep the batches that they were written with.
  virtual Status Start(const std::vector<int>& chosen, size_t batch_rows) = 0;

  // Returns null at the end.
  virtual Result<std::shared_ptr<const ColumnBatch>> Next() = 0;
};

// Collects rows for a ColumnarWriter. Not thread-safe.
class RowCollector {
 public:
  virtual ~RowCollector() = default;

  // Takes values as ColumnBatch::Read gives them. After an error the collector is useless.
  virtual Status Add(std::span<const Value> row) = 0;
};

// Writes one file. Not thread-safe, but its collectors may fill while it writes another.
class ColumnarWriter {
 public:
  struct Options {
    ColumnarFormat format = ColumnarFormat::kParquet;
    std::vector<Type> fields;
    bool binary_in_base64 = false;  // Binary values come as Hive prints them.
    bool strings_as_bytes = false;  // Strings get binary columns, and need not be UTF-8.
    size_t group_bytes = 0;         // For a row group or a stripe.
  };

  virtual ~ColumnarWriter() = default;

  virtual Result<std::unique_ptr<RowCollector>> NewCollector() = 0;
  // Writes the rows of one of this writer's collectors, and empties it.
  virtual Status Write(RowCollector& rows) = 0;
  virtual Status Finish() = 0;
};

class ArrowModule {
 public:
  // `budget` must outlive the file and its batches.
  virtual Result<std::unique_ptr<ColumnarFile>> OpenFile(ColumnarFormat format,
                                                         std::unique_ptr<RandomAccessFile> file,
                                                         ArrowBudget& budget) const = 0;
  virtual Result<std::unique_ptr<ColumnarFile>> OpenStream(std::unique_ptr<InputStream> stream,
                                                           const std::string& name,
                                                           ArrowBudget& budget) const = 0;

  // `out` must outlive the writer.
  virtual Result<std::unique_ptr<ColumnarWriter>> NewWriter(ColumnarWriter::Options options,
                                                            OutputStream& out) const = 0;

 protected:
  ~ArrowModule() = default;
};

// About what Arrow's libraries take up in memory.
inline constexpr size_t kArrowLibraryBytes = 32 * kMiB;

Result<const ArrowModule*> LoadArrowModule();

// The module's one exported function.
extern "C" [[gnu::visibility("default")]] const ArrowModule* HbulkArrowModule();

}  // namespace hbulk
