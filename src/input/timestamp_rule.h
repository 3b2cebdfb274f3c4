#pragma once

#include "hbulk/hfile/cell.h"

namespace hbulk {

// Which timestamps a job takes.
struct TimestampRule {
  int64_t job_timestamp = 0;  // For records that have none.
  int64_t latest_allowed = kLatestTimestamp - 1;

  Status Check(int64_t timestamp) const {
    return timestamp >= 0 && timestamp <= latest_allowed ? Status() : Explain(timestamp);
  }
  Result<int64_t> Parse(std::string_view text) const;

 private:
  static Status Explain(int64_t timestamp);
};

}  // namespace hbulk
