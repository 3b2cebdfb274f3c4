#pragma once

#include <string_view>

#include "hbulk/status.h"

namespace hbulk {

// The error for a Java exception, from its class and its message or stack trace. The code is
// kUnavailable if the exception is transient, kNotFound or kExists if its name says so, kDenied for
// AccessDenied, and otherwise kIo.
Status RemoteError(std::string_view class_name, std::string_view text);

}  // namespace hbulk
