#include "records/expression/times.h"

#include <algorithm>

#include "base/text.h"
#include "records/value/civil_time.h"
#include "records/value/exact_text.h"

namespace hbulk {
namespace {

constexpr int64_t kFirstDayOfYear0 = -719'528;
constexpr int64_t kLastDayOfYear9999 = 2'932'896;

std::string_view TakeDigits(std::string_view& text) {
  const size_t count =
      std::ranges::find_if(text, [](char c) { return c < '0' || c > '9'; }) - text.begin();
  return std::exchange(text, text.substr(count)).substr(0, count);
}

// Takes a date whose year has up to four digits off the start of `text`.
std::optional<int64_t> TakeDate(std::string_view& text) {
  std::array<int, 3> parts{};
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0 && !text.starts_with('-')) return std::nullopt;
    text.remove_prefix(i > 0 ? 1 : 0);
    const std::string_view digits = TakeDigits(text);
    if (digits.empty() || digits.size() > (i == 0 ? 4 : 2)) return std::nullopt;
    for (const char digit : digits) parts[i] = 10 * parts[i] + digit - '0';
  }
  const auto date = std::chrono::year(parts[0]) / parts[1] / parts[2];
  return date.ok() ? std::optional(DaysOf(date)) : std::nullopt;
}

// Hive reads some years that have a sign or more than four digits.
bool HasFarYear(std::string_view text) {
  const bool is_signed = text.starts_with('-') || text.starts_with('+');
  text.remove_prefix(is_signed ? 1 : 0);
  return TakeDigits(text).size() > (is_signed ? 0 : 4) && text.starts_with('-') &&
         std::ranges::count(text, '-') >= 2;
}

Value YearOutOfRange(Frame& frame) {
  return frame.Fail(InputError("a date is outside the years 0 to 9999"));
}

// The result for text that starts with no date.
Value NoDate(Frame& frame, std::string_view text) {
  if (HasFarYear(text)) return YearOutOfRange(frame);
  if (!IsTimeOfDay(text)) return {};
  return frame.Fail(
      InputError("{} has no date, and Hive would take the day of the job", Quote(text)));
}

}  // namespace

bool IsTimeOfDay(std::string_view text) {
  return TakeDigits(text).size() == 2 && text.starts_with(':');
}

Moment Moment::Of(Value timestamp) {
  // Counted from the year 0, the number is never negative.
  const auto nanos = static_cast<__uint128_t>(
      WideOf(timestamp) - Wide{kFirstDayOfYear0} * kSecondsInADay * kNanosInSecond);
  const auto seconds = static_cast<int64_t>(nanos / kNanosInSecond);
  return {seconds / kSecondsInADay + kFirstDayOfYear0, seconds % kSecondsInADay,
          static_cast<int64_t>(nanos - static_cast<__uint128_t>(seconds) * kNanosInSecond)};
}

Value MakeDate(Frame& frame, int64_t days) {
  return days < kFirstDayOfYear0 || days > kLastDayOfYear9999 ? YearOutOfRange(frame)
                                                              : Value::Integer(days);
}

Value MakeTimestamp(Frame& frame, int64_t unix_seconds, int64_t nanos) {
  if (MakeDate(frame, DivideDown(unix_seconds, kSecondsInADay).first).is_null()) return {};
  return frame.Keep(Wide{unix_seconds} * kNanosInSecond + nanos);
}

Value DateOfText(Frame& frame, std::string_view text) {
  std::string_view rest = TrimAsJava(text);
  if (const std::optional<int64_t> days = TakeDate(rest)) return Value::Integer(*days);
  return NoDate(frame, TrimAsJava(text));
}

Value TimestampOfText(Frame& frame, std::string_view text) {
  text = TrimAsJava(text);
  std::string_view rest = text;
  const std::optional<int64_t> days = TakeDate(rest);
  if (!days) return NoDate(frame, text);
  if (rest.empty()) return MakeTimestamp(frame, *days * kSecondsInADay);
  const std::optional<CivilTime> time = CivilTime::Parse(text);
  const size_t size_to_seconds = std::min(text.find('.'), text.size());
  if (!time || time->offset_minutes || std::ranges::count(rest, ':') != 2 || rest.contains(',') ||
      (time->time_mark == 'T' && size_to_seconds != 19)) {
    return frame.Fail(InputError(
        "{} is not a timestamp like 2024-05-17 09:30:00, and Hive would drop its time or zone; "
        "read it with unix_timestamp(text, pattern)",
        Quote(text)));
  }
  int64_t nanos = 0;
  for (size_t i = 0; i < 9; ++i)
    nanos = 10 * nanos + (i < time->fraction.size() ? time->fraction[i] - '0' : 0);
  const int seconds = (time->hour * 60 + time->minute) * 60 + time->second;
  return MakeTimestamp(frame, *days * kSecondsInADay + seconds, nanos);
}

std::string_view TrimAsJava(std::string_view text) {
  while (!text.empty() && static_cast<uint8_t>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<uint8_t>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

}  // namespace hbulk
