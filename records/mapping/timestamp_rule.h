#pragma once

#include <map>

#include "hbulk/cell.h"
#include "hbulk/input_options.h"

namespace hbulk {

// Which timestamps a job takes.
struct TimestampRule {
  int64_t job_timestamp = 0;  // For records that have none.
  int64_t latest_allowed = kLatestTimestamp - 1;
  std::map<std::string, int64_t, std::less<>> expired_before;  // By family, or "" for all.

  int64_t EarliestFor(std::string_view family) const;

  bool Allows(int64_t timestamp, int64_t earliest) const {
    return timestamp >= earliest && timestamp <= latest_allowed;
  }
  Status Check(int64_t timestamp, int64_t earliest = 0) const {
    return Allows(timestamp, earliest) ? Status() : Explain(timestamp);
  }

 private:
  Status Explain(int64_t timestamp) const;
};

// Whether the number, read as seconds, is a time from 1973 to 2286. Read as milliseconds, such a
// number is early in 1970.
inline bool LooksLikeSeconds(int64_t timestamp) {
  return timestamp >= 100'000'000 && timestamp < 10'000'000'000;
}
Status UnitNeededError(int64_t timestamp);

// Returns milliseconds, and drops anything finer. A number may have a fraction only in seconds.
Result<int64_t> ParseTimestamp(std::string_view text, TimeUnit unit = TimeUnit::kMillis);
// As ParseTimestamp, for a count that is a number already.
Result<int64_t> ToMillis(int64_t count, TimeUnit unit);

}  // namespace hbulk
