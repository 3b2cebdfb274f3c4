#pragma once

#include <memory>
#include <string>

#include "hbulk/file.h"

namespace hbulk {

// Whether `head` has the signature of gzip, zstd, bzip2, xz or lz4, or `name` ends in one of
// Hadoop's .snappy, .lz4 and .deflate, which have no signature.
bool IsCompressed(std::string_view head, std::string_view name);

// Returns the content of a compressed file, all of its members in turn. A file that is damaged or
// cut short is an error that gives `name`.
Result<std::unique_ptr<InputStream>> Decompress(std::unique_ptr<InputStream> stream,
                                                std::string_view head, const std::string& name);

// `path` in lower case, without the ending of a compressed file.
std::string UncompressedName(std::string_view path);

}  // namespace hbulk
