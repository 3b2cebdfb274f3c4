#pragma once

#include <cerrno>
#include <functional>

#include "base/faults.h"
#include "tests/support/testing.h"

namespace hbulk {

// Runs `job` once for each read, write, sync and rename that it makes, with that one call failing,
// and again with it cut short. `check` sees each outcome.
inline void FailEachFileCall(const std::function<Status()>& job,
                             const std::function<void(const Status&)>& check) {
  static std::atomic<int> calls_left;
  static int fault;
  static std::atomic<bool> hit_a_sync;
  for (const int kind : {ENOSPC, kShortTransfer}) {
    fault = kind;
    int failures = 0;
    for (int call = 0;; ++call) {
      SCOPED_TRACE(StrFormat("fault {} at call {}", kind, call));
      calls_left = call;
      hit_a_sync = false;
      fault_hook = [](std::string_view action) {
        if (calls_left-- != 0) return 0;
        hit_a_sync = action == "sync";
        return fault;
      };
      const Status status = job();
      fault_hook = nullptr;
      EXPECT_TRUE(status.ok() || (kind == ENOSPC && calls_left < 0)) << status.message();
      EXPECT_FALSE(status.ok() && kind == ENOSPC && hit_a_sync) << "a failed sync went unnoticed";
      if (!status.ok()) ++failures;
      check(status);
      if (calls_left >= 0) break;
    }
    EXPECT_GE(failures, kind == ENOSPC ? 3 : 0);
  }
}

}  // namespace hbulk
