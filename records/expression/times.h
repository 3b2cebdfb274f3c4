// Dates and timestamps in expressions. Each function gives the record a fault, and returns null,
// where Hive would give a value that is likely to be wrong or that no cell can hold.
#pragma once

#include <chrono>

#include "records/expression/term.h"

namespace hbulk {

inline constexpr int64_t kNanosInSecond = 1'000'000'000;
inline constexpr int64_t kSecondsInADay = 86'400;

// A timestamp in parts.
struct Moment {
  static Moment Of(Value timestamp);

  std::chrono::year_month_day date() const {
    return std::chrono::sys_days(std::chrono::days(days));
  }
  int64_t unix_seconds() const { return days * kSecondsInADay + seconds; }

  int64_t days = 0;     // Since 1970.
  int64_t seconds = 0;  // Since midnight.
  int64_t nanos = 0;
};

inline int64_t DaysOf(std::chrono::year_month_day date) {
  return std::chrono::sys_days(date).time_since_epoch().count();
}

// The year must be from 0 to 9999.
Value MakeDate(Frame& frame, int64_t days);
Value MakeTimestamp(Frame& frame, int64_t unix_seconds, int64_t nanos = 0);

// As Hive's casts from a string. Text that is no date gives null.
Value DateOfText(Frame& frame, std::string_view text);
Value TimestampOfText(Frame& frame, std::string_view text);

// Whether the text starts like 09:30.
bool IsTimeOfDay(std::string_view text);

// As Java's String.trim.
std::string_view TrimAsJava(std::string_view text);

}  // namespace hbulk
