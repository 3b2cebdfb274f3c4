#pragma once

#include <cassert>
#include <concepts>
#include <expected>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace hbulk {

// Success, or an error whose message is ready to show to a person. Cheap to copy.
class [[nodiscard]] Status {
 public:
  enum class Code {
    kOk,
    kUsage,        // The options make no sense.
    kBadInput,     // The records or cells cannot be taken as they are.
    kConflict,     // Two records give one cell different contents, and no policy chooses.
    kCorrupt,      // A file is damaged.
    kUnsupported,  // A sound file uses a feature that hbulk lacks.
    kIo,           // The operating system or a server failed.
    kInterrupted,  // RequestInterrupt() was called, or the job's stop token fired.
    kNotFound,     // There is no such file or table.
    kExists,       // The file or table exists already.
    kDenied,       // HBase or S3 does not allow this user to do it.
    kUnavailable,  // A server cannot do it now, and did nothing.
    kNoReply,      // A server was asked, and may or may not have done it.
    kPartial,      // A load has put some cells in the table, but not all.
    kDifferent,    // The program's `diff` found differences.
  };

  Status() = default;
  Status(Code code, std::string message);

  bool ok() const { return error_ == nullptr; }
  Code code() const { return ok() ? Code::kOk : error_->code; }
  std::string_view message() const { return ok() ? std::string_view() : error_->message; }

  // Returns this error with the message "context: message". Success stays success.
  Status Within(std::string_view context) const;

 private:
  struct Error {
    Code code;
    std::string message;
  };
  std::shared_ptr<const Error> error_;
};

// A value, or the error that prevented it. Dereference only when ok().
template <typename T>
class [[nodiscard]] Result {
 public:
  // The constructors are implicit, so that a function can return a value or an error.
  // NOLINTBEGIN(google-explicit-constructor)
  template <std::convertible_to<T> U = T>
  Result(U&& value) : value_(std::in_place, std::forward<U>(value)) {}
  Result(Status error) : value_(std::unexpect, std::move(error)) { assert(!value_.error().ok()); }
  // NOLINTEND(google-explicit-constructor)

  bool ok() const { return value_.has_value(); }
  const Status& status() const {
    static const Status success;
    return ok() ? success : value_.error();
  }

  template <typename Self>
  auto&& operator*(this Self&& self) {
    return *std::forward<Self>(self).value_;
  }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }

  Result Within(std::string_view context) && {
    if (!ok()) return value_.error().Within(context);
    return std::move(*this);
  }

 private:
  std::expected<T, Status> value_;
};

}  // namespace hbulk
