#pragma once

#include "records/input_files.h"
#include "records/record_source.h"

namespace hbulk {

// Removes each file whose name=value folders show that --where drops all of its records. If that is
// every file, one stays, since it may have to name the fields. Whatever is wrong with the options
// is left for the source to report.
void SkipExcludedFolders(const SourceSettings& settings, InputFiles& inputs);

}  // namespace hbulk
