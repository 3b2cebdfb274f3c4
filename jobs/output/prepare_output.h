#pragma once

#include <memory>
#include <span>

#include "builder/directory_builder.h"
#include "hbulk/output.h"
#include "store/write/output_directory.h"

namespace hbulk {

// Checks `options`, fills in the default resources, sorts the split keys, and claims the output
// directory. Returns null in a dry run.
Result<std::unique_ptr<OutputDirectory>> PrepareOutput(OutputOptions& options,
                                                       std::span<const FileStatus> inputs);

// Checks all that can be checked before any record is read, and claims the directory.
Result<std::unique_ptr<DirectoryBuilder>> StartBuilder(OutputOptions options,
                                                       const CellPolicy& policy,
                                                       std::span<const FileStatus> inputs,
                                                       bool reads_database = false);

}  // namespace hbulk
