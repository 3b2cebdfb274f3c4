// Making and passing on errors. A message starts in lower case, says what is wrong and, after a
// semicolon, what to do about it. Callers add where it happened with Status::Within.
#pragma once

#include <cerrno>
#include <new>

#include "base/format.h"
#include "hbulk/status.h"

// Returns from the calling function if `expression`, a Status, is an error.
#define HB_TRY(expression)                                                        \
  do {                                                                            \
    if (::hbulk::Status hb_status = (expression); !hb_status.ok()) [[unlikely]] { \
      return hb_status;                                                           \
    }                                                                             \
  } while (false)

// Returns the error of `expression`, a Result, or else moves its value to `target`.
#define HB_ASSIGN(target, expression) \
  HB_ASSIGN_VIA(HB_JOIN(hb_result_, __LINE__), target, expression)
// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define HB_ASSIGN_VIA(result, target, expression) \
  auto result = (expression);                     \
  if (!result.ok()) [[unlikely]] {                \
    return result.status();                       \
  }                                               \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define HB_JOIN(a, b) HB_JOIN_NOW(a, b)
#define HB_JOIN_NOW(a, b) a##b

namespace hbulk {

[[gnu::cold]] Status FormatError(Status::Code code, std::string_view format, std::format_args args);

template <Status::Code kCode>
struct ErrorMaker {
  template <typename... Args>
  Status operator()(std::format_string<Args...> format, Args&&... args) const {
    return FormatError(kCode, format.get(), std::make_format_args(args...));
  }
};

// NOLINTBEGIN(readability-identifier-naming): these are called like functions.
inline constexpr ErrorMaker<Status::Code::kUsage> UsageError;
inline constexpr ErrorMaker<Status::Code::kBadInput> InputError;
inline constexpr ErrorMaker<Status::Code::kConflict> ConflictError;
inline constexpr ErrorMaker<Status::Code::kCorrupt> CorruptError;
inline constexpr ErrorMaker<Status::Code::kUnsupported> UnsupportedError;
inline constexpr ErrorMaker<Status::Code::kIo> IoError;
inline constexpr ErrorMaker<Status::Code::kUnavailable> UnavailableError;
inline constexpr ErrorMaker<Status::Code::kNoReply> NoReplyError;
// NOLINTEND(readability-identifier-naming)

// What a thread reports in place of std::bad_alloc. It allocates nothing.
Status OutOfMemoryError();

// Runs `work`, which returns a Status, on a thread that must let no exception escape.
Status CatchOutOfMemory(const auto& work) try { return work(); } catch (const std::bad_alloc&) {
  return OutOfMemoryError();
}

// "cannot <action> <path>: <the system's reason>".
Status SystemError(std::string_view action, std::string_view path, int number = errno);

}  // namespace hbulk
