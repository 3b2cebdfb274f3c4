#pragma once

#include "records/record_source.h"

namespace hbulk {

// Runs the options' query, and streams its rows.
Result<std::unique_ptr<RecordSource>> OpenSqlSource(SourceSettings settings);

}  // namespace hbulk
