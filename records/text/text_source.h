#pragma once

#include <memory>

#include "records/record_source.h"
#include "records/text/input_files.h"
#include "records/text/text_layout.h"

namespace hbulk {

// Reads files one after another. Checks the options first, and requires at least one file.
// `file_system` must outlive the source.
Result<std::unique_ptr<RecordSource>> OpenTextSource(SourceSettings settings,
                                                     const FileSystem& file_system,
                                                     InputFiles inputs);

}  // namespace hbulk
