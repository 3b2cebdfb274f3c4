#pragma once

#include "io/file_system.h"
#include "records/input_batch.h"

namespace hbulk {

// What a Hive table says of its text, besides TextOptions.
struct TableText {
  std::string fields;  // In the syntax of --schema.
  uint64_t skip_last_lines = 0;
  bool last_takes_rest = false;  // The last field runs to the end of the line.
};

// Reads one file of a Hive table for another program, and checks its records as an import does.
// `name` stands for the file in messages. Of the counts, `records` includes the bad ones.
//
// It writes the frame "rows" and a batch, as often as needed. A batch is a Python pickle, which
// Spark's JVM reads itself: a list with a tuple for each row. A null is None, and any other scalar
// is bytes: a binary value as it is, and the others as Hive prints them. An array is a list, a
// struct is a tuple, and a map is a list of pairs, which keeps its order.
Result<ReadCounts> WritePickledTable(const SourceSettings& settings, const TableText& table,
                                     const FileSystem& file_system, const FileStatus& file,
                                     const std::string& name, const RejectSink& rejects,
                                     OutputStream& out);

}  // namespace hbulk
