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
// It writes the frame "rows" and a batch, as often as needed. A batch has three frames for each
// field, and after those for each of the field's members in turn, as Arrow lays out a column:
//   a byte for each value, which is 0 for null;
//   i32 offsets, one more than there are values, into the bytes or into the members' values;
//   the bytes: a binary value as it is, and any other as Hive prints it.
// The members of a struct have a value for each of the struct's own, even for one that is null.
Result<ReadCounts> WriteColumnBatches(const SourceSettings& settings, const TableText& table,
                                      const FileSystem& file_system, const FileStatus& file,
                                      const std::string& name, const RejectSink& rejects,
                                      OutputStream& out);

}  // namespace hbulk
