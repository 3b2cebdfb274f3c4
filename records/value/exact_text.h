// Decimals, dates and times as Hive prints them, from the numbers that stand for them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace hbulk {

// The quotient rounded down, and a remainder that is never negative.
constexpr std::pair<int64_t, int64_t> DivideDown(int64_t value, int64_t divisor) {
  const int64_t remainder = value % divisor;
  return remainder < 0 ? std::pair(value / divisor - 1, remainder + divisor)
                       : std::pair(value / divisor, remainder);
}

// The room that each function below needs. Each returns the end of what it wrote.
inline constexpr size_t kMaxExactText = 48;

// `units` counts 10^-scale, and the scale is 38 at most.
char* PutDecimal(char* to, __int128 units, size_t scale);

// Hive before 3.1 and Spark before 3.0 count the days before 15 October 1582 in the Julian
// calendar.
enum class Calendar : uint8_t { kGregorian, kHybrid };
inline constexpr int64_t kFirstGregorianDay = -141427;

// `days` counts from 1 January 1970. A year after 9999 gets a plus sign, as in Java.
char* PutDate(char* to, int64_t days, Calendar calendar = Calendar::kGregorian);

// "09:30:00", and any fraction without zeros at its end.
char* PutTimeOfDay(char* to, uint32_t seconds, uint32_t nanos);

}  // namespace hbulk
