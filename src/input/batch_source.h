#pragma once

#include "hbulk/input/record_source.h"

namespace hbulk {

// A third frame of the last batch read, with eight bytes for each row.
struct BatchExtra {
  Buffer bytes;
  uint64_t first_row = 0;
};

// Rows that another program sends in batches. Each is two frames: the values end to end, row by
// row, and their sizes as in Piece. `schema` names the fields, and `name` the stream in messages.
// Collections come as Nesting::Escaped. `in` and `extra`, if given, must outlive the source.
Result<std::unique_ptr<RecordSource>> OpenBatchSource(SourceSettings settings,
                                                      const std::string& schema, std::string name,
                                                      InputStream& in, BatchExtra* extra = nullptr);

}  // namespace hbulk
