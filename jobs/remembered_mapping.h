// Converts between a job's mapping and the TableMapping that a table remembers.
#pragma once

#include "records/mapping/mapping.h"
#include "store/table/table_mapping.h"

namespace hbulk {

// Returns the TableMapping as JSON.
std::string MappingToRemember(const Mapping& mapping);

// The options that turn the table's rows back into records.
MappingOptions OptionsFor(const TableMapping& mapping);

}  // namespace hbulk
