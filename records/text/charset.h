#pragma once

#include <memory>
#include <string>

#include "hbulk/file.h"

namespace hbulk {

// Reads `stream`, which is text in `charset`, as UTF-8. Invalid text is an error that gives `name`
// and the line, since in a multi-byte charset nothing after it can be trusted.
Result<std::unique_ptr<InputStream>> ConvertToUtf8(std::unique_ptr<InputStream> stream,
                                                   const std::string& name,
                                                   const std::string& charset);

bool IsUtf8(std::string_view bytes);
Status NotUtf8Error();

}  // namespace hbulk
