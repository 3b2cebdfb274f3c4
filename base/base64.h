#pragma once

#include <string_view>

#include "base/buffer.h"

namespace hbulk {

// RFC 4648, with padding.
void AppendBase64(std::string_view bytes, Buffer& out);

// Takes text without padding too. Returns false if it is not base64.
bool AppendFromBase64(std::string_view text, Buffer& out);

}  // namespace hbulk
