#pragma once

#include "hbulk/input_options.h"
#include "hbulk/output.h"

namespace hbulk {

// Fails unless the records that were read pass the gates of `options`. Also fails if some records
// were rejected and none of the others gave a cell.
Status CheckGates(const InputOptions& options, const BuildSummary& summary);

}  // namespace hbulk
