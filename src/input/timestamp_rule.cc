#include "hbulk/input/timestamp_rule.h"

#include "hbulk/base/errors.h"
#include "hbulk/base/text.h"

namespace hbulk {

Result<int64_t> TimestampRule::Parse(std::string_view text) const {
  const std::optional<int64_t> timestamp = ParseInteger<int64_t>(text);
  if (!timestamp) {
    return InputError("the timestamp {} is not a whole number of milliseconds", Quote(text));
  }
  HB_TRY(Check(*timestamp));
  return *timestamp;
}

Status TimestampRule::Explain(int64_t timestamp) {
  HB_TRY(CheckTimestamp(timestamp));
  return InputError(
      "the timestamp {} is more than a day ahead, so it would hide every later write; timestamps "
      "count milliseconds, and --any-timestamp takes this one as it is",
      timestamp);
}

}  // namespace hbulk
