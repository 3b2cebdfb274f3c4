#include "hbulk/status.h"

#include <cerrno>
#include <system_error>

#include "base/errors.h"

namespace hbulk {
namespace {

// Made when the program starts, since there may be no room for it once it is needed.
const Status kOutOfMemory(Status::Code::kIo, "out of memory; give a lower --memory");

}  // namespace

Status OutOfMemoryError() { return kOutOfMemory; }

Status::Status(Code code, std::string message)
    : error_(std::make_shared<const Error>(Error{code, std::move(message)})) {}

Status Status::Within(std::string_view context) const {
  if (ok() || code() == Code::kInterrupted) return *this;
  return {code(), std::string(context) + ": " + error_->message};
}

Status FormatError(Status::Code code, std::string_view format, std::format_args args) {
  return {code, StrFormatArgs(format, args)};
}

Status SystemError(std::string_view action, std::string_view path, int number) {
  return {number == ENOENT ? Status::Code::kNotFound : Status::Code::kIo,
          StrFormat("cannot {} {}: {}", action, path, std::generic_category().message(number))};
}

}  // namespace hbulk
