#pragma once

#include "records/arrow/columnar_format.h"
#include "records/input_batch.h"
#include "records/input_files.h"

namespace hbulk {

struct ColumnarLimits {
  size_t threads = 1;
  size_t memory = 0;  // For all of Arrow's buffers.
};

// Reads Parquet, ORC and Arrow files, or one Arrow stream from a pipe. It reads every file's
// description before any row. `first` is the first file if that has been opened, and otherwise has
// no stream. `file_system` must outlive the source.
Result<std::unique_ptr<RecordSource>> OpenColumnarSource(SourceSettings settings,
                                                         const FileSystem& file_system,
                                                         InputFiles inputs, SniffedFile first,
                                                         ColumnarLimits limits);

}  // namespace hbulk
