#include "records/mapping/timestamp_rule.h"

#include "base/errors.h"
#include "base/text.h"
#include "records/value/civil_time.h"

namespace hbulk {

Result<int64_t> ParseTimestamp(std::string_view text, TimeUnit unit) {
  if (unit == TimeUnit::kIso) {
    if (const std::optional<CivilTime> time = CivilTime::Parse(text)) return time->ToMillis();
    return InputError("the timestamp {} is not in ISO 8601, like 2024-05-17T09:30:00Z",
                      Quote(text));
  }
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string millis;
  if (unit == TimeUnit::kSeconds && !text.empty()) {
    const size_t point = std::min(text.find('.'), text.size());
    const std::string fraction = std::string(text.substr(std::min(point + 1, text.size()))) + "000";
    if (fraction.find_first_not_of("0123456789") == std::string::npos && point > 0) {
      millis = std::string(text.substr(0, point)) + fraction.substr(0, 3);
    }
  }
  if (const auto count = ParseInteger<int64_t>(unit == TimeUnit::kSeconds ? millis : text)) {
    return unit == TimeUnit::kMicros ? *count / 1000 : *count;
  }
  return InputError(
      "the timestamp {} is not a whole number of {}; --timestamp-unit takes s, ms, us or iso",
      Quote(text),
      unit == TimeUnit::kSeconds  ? "seconds"
      : unit == TimeUnit::kMicros ? "microseconds"
                                  : "milliseconds");
}

Result<int64_t> ToMillis(int64_t count, TimeUnit unit) {
  if (unit == TimeUnit::kMicros) return count / 1000;
  int64_t millis = 0;
  if (unit != TimeUnit::kIso &&
      !__builtin_mul_overflow(count, unit == TimeUnit::kSeconds ? 1000 : 1, &millis)) {
    return millis;
  }
  return ParseTimestamp(std::to_string(count), unit);  // This only words the error.
}

Status UnitNeededError(int64_t timestamp) {
  return UsageError(
      "the timestamp {} looks like seconds, but HBase counts milliseconds, and would date the cell "
      "to 1970; give --timestamp-unit s, or --timestamp-unit ms to take it as it is",
      timestamp);
}

int64_t TimestampRule::EarliestFor(std::string_view family) const {
  int64_t earliest = 0;
  for (const auto& [name, limit] : expired_before) {
    if (name.empty() || name == family) earliest = std::max(earliest, limit);
  }
  return earliest;
}

Status TimestampRule::Explain(int64_t timestamp) const {
  HB_TRY(CheckTimestamp(timestamp));
  if (timestamp <= latest_allowed) {
    return InputError(
        "the timestamp {} is older than the family's TTL, so no read would show the cell; "
        "timestamps count milliseconds, and --any-timestamp takes this one as it is",
        timestamp);
  }
  return InputError(
      "the timestamp {} is more than a day ahead, so it would hide every later write; timestamps "
      "count milliseconds, and --any-timestamp takes this one as it is",
      timestamp);
}

}  // namespace hbulk
