#include "records/value/exact_text.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <utility>

#include "base/bytes.h"

namespace hbulk {
namespace {

char* PutDigits(char* to, uint64_t number, size_t count) {
  for (size_t i = count; i-- > 0; number /= 10) to[i] = static_cast<char>('0' + number % 10);
  return to + count;
}

}  // namespace

char* PutDecimal(char* to, __int128 units, size_t scale) {
  if (units < 0) *to++ = '-';
  const auto size = units < 0 ? -static_cast<__uint128_t>(units) : static_cast<__uint128_t>(units);
  constexpr uint64_t kLow = 10'000'000'000'000'000'000U;  // The most digits that a word holds.
  const auto put = [to](uint64_t part) { return std::to_chars(to, to + 20, part).ptr; };
  char* const end = size <= UINT64_MAX ? put(size) : PutDigits(put(size / kLow), size % kLow, 19);
  if (scale == 0) return end;
  // The fraction's digits move right, to make room for the point and for any leading zeros.
  const size_t digits = end - to;
  char* const point = to + std::max(digits, scale + 1) - scale;
  for (size_t i = 0; i < scale; ++i) point[scale - i] = i < digits ? to[digits - 1 - i] : '0';
  if (digits <= scale) *to = '0';
  *point = '.';
  return point + 1 + scale;
}

char* PutDate(char* to, int64_t days, Calendar calendar) {
  // Each calendar repeats, so the day is moved into the Gregorian years from 1970 on.
  constexpr int64_t kDaysIn4Years = 1461;
  constexpr int64_t kDaysIn400Years = 146097;
  const bool is_julian = calendar == Calendar::kHybrid && days < kFirstGregorianDay;
  constexpr int64_t kJulianLagIn1970 = 13;
  const auto [periods, day] = is_julian ? DivideDown(days - kJulianLagIn1970, kDaysIn4Years)
                                        : DivideDown(days, kDaysIn400Years);
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day))};
  const int64_t year = static_cast<int>(date.year()) + periods * (is_julian ? 4 : 400);
  if (year < 0 || year > 9999) *to++ = year < 0 ? '-' : '+';
  to = std::abs(year) <= 9999 ? PutDigits(to, std::abs(year), 4)
                              : std::to_chars(to, to + 20, std::abs(year)).ptr;
  to = PutDigits(Put(to, '-'), static_cast<unsigned>(date.month()), 2);
  return PutDigits(Put(to, '-'), static_cast<unsigned>(date.day()), 2);
}

char* PutTimeOfDay(char* to, uint32_t seconds, uint32_t nanos) {
  to = Put(PutDigits(to, seconds / 3600, 2), ':');
  to = PutDigits(Put(PutDigits(to, seconds / 60 % 60, 2), ':'), seconds % 60, 2);
  if (nanos == 0) return to;
  to = PutDigits(Put(to, '.'), nanos, 9);
  while (to[-1] == '0') --to;
  return to;
}

}  // namespace hbulk
