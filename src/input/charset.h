#pragma once

#include <memory>
#include <string>

#include "hbulk/base/file.h"

namespace hbulk {

// Reads `stream`, which is text in `charset`, as UTF-8. A byte that is not valid there comes out as
// 0xFF, which is not valid UTF-8 either, so its record is reported with its line like any other.
Result<std::unique_ptr<InputStream>> ConvertToUtf8(std::unique_ptr<InputStream> stream,
                                                   const std::string& charset);

bool IsUtf8(std::string_view bytes);
Status NotUtf8Error();

}  // namespace hbulk
