#pragma once

#include "records/record_source.h"

namespace hbulk {

// The rows of --values, whose fields are named col1, col2 and so on.
Result<std::unique_ptr<RecordSource>> OpenValuesSource(SourceSettings settings);

}  // namespace hbulk
