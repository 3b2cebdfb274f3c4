#pragma once

#include "records/record_source.h"

namespace hbulk {

// A second frame of the last batch read, with eight bytes for each row.
struct BatchExtra {
  Buffer bytes;
  uint64_t first_row = 0;
};

// Rows that another program sends in batches, a frame for each. It holds the values row by row,
// each ended by "\1,". A null is "\1N", and the byte 1 is "\1E". Collections come as
// Nesting::Escaped. `schema` names the fields, and `name` the stream in messages. `in` and `extra`,
// if given, must outlive the source.
Result<std::unique_ptr<RecordSource>> OpenBatchSource(SourceSettings settings,
                                                      const std::string& schema, std::string name,
                                                      InputStream& in, BatchExtra* extra = nullptr);

}  // namespace hbulk
