#pragma once

#include <memory>
#include <vector>

#include "hbulk/base/file.h"
#include "hbulk/input/record_source.h"

namespace hbulk {

// Reads files one after another. Checks the options first, and requires at least one file.
// `file_system` must outlive the source.
Result<std::unique_ptr<RecordSource>> OpenTextSource(SourceSettings settings,
                                                     const FileSystem& file_system,
                                                     std::vector<FileStatus> files);

// The dialect that the options give a format, before any look at the file.
Result<Dialect> DialectOf(TextFormat format, const TextOptions& options);
std::optional<std::string> NullOf(TextFormat format, const TextOptions& options);

}  // namespace hbulk
