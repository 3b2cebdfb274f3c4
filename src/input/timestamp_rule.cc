#include "hbulk/input/timestamp_rule.h"

#include "hbulk/base/errors.h"
#include "hbulk/base/text.h"

namespace hbulk {

Result<int64_t> ParseTimestamp(std::string_view text) {
  if (const std::optional<int64_t> timestamp = ParseInteger<int64_t>(text)) return *timestamp;
  return InputError("the timestamp {} is not a whole number of milliseconds", Quote(text));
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
