#pragma once

#include "records/record_source.h"

namespace hbulk {

// An extra frame that follows each batch, with eight bytes for each row. It holds the latest
// batch's.
struct BatchExtra {
  Buffer bytes;
  uint64_t first_row = 0;
};

// Reads rows that another program sends, one frame for each batch. A frame holds the values row by
// row, each ended by "\1,". A null is "\1N", and the byte 1 is "\1E". Collections come as
// Nesting::Escaped. `schema` names the fields, and `name` names the stream in messages. `in`, and
// `extra` if it is given, must outlive the source.
Result<std::unique_ptr<RecordSource>> OpenBatchSource(SourceSettings settings,
                                                      const std::string& schema, std::string name,
                                                      InputStream& in, BatchExtra* extra = nullptr);

// The mapping that OpenBatchSource would apply, for the steps that read no rows.
Result<Mapping> MappingOfBatches(const SourceSettings& settings, const std::string& schema);

}  // namespace hbulk
