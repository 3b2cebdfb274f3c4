#pragma once

#include <memory>
#include <span>

#include "hbulk/jobs/output.h"
#include "hbulk/store/output_directory.h"

namespace hbulk {

// Checks `options`, fills in their resources and sorts their splits, and claims the directory.
// Returns null in a dry run.
Result<std::unique_ptr<OutputDirectory>> PrepareOutput(OutputOptions& options,
                                                       std::span<const FileStatus> inputs);

// The errors for options that do not suit the table, or the data.
Status TableDecidesRegions();
Status NoSuchFamilyInData(std::string_view family);

}  // namespace hbulk
