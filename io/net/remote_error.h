#pragma once

#include <string_view>

#include "hbulk/status.h"

namespace hbulk {

// The error for a Java exception, from its class and its message or stack trace: kUnavailable if it
// passes by itself, kNotFound or kExists if the name says so, and else kIo.
Status RemoteError(std::string_view class_name, std::string_view text);

}  // namespace hbulk
