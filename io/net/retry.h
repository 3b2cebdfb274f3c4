#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <thread>

#include "hbulk/interrupt.h"

namespace hbulk {

using Deadline = std::chrono::steady_clock::time_point;

// The steady clock. Tests derive one whose time passes without waiting.
class Clock {
 public:
  static Clock& System() {
    static Clock clock;
    return clock;
  }

  virtual ~Clock() = default;
  virtual Deadline Now() const { return std::chrono::steady_clock::now(); }
  virtual void Sleep(std::chrono::milliseconds time) { std::this_thread::sleep_for(time); }
};

inline Deadline After(std::chrono::milliseconds time, const Clock& clock = Clock::System()) {
  return clock.Now() + time;
}

inline std::chrono::milliseconds TimeLeft(Deadline deadline, const Clock& clock = Clock::System()) {
  const auto left = deadline - clock.Now();
  return std::max(std::chrono::ceil<std::chrono::milliseconds>(left), std::chrono::milliseconds(0));
}

// Pauses between attempts: short at first, since most waits are.
class Backoff {
 public:
  explicit Backoff(std::chrono::milliseconds patience, Clock& clock = Clock::System())
      : clock_(&clock), deadline_(After(patience, clock)) {}

  // Sleeps and returns true, unless time is up or the job is interrupted.
  bool Wait() {
    const std::chrono::milliseconds left = TimeLeft(deadline_, *clock_);
    if (left.count() == 0 || !CheckInterrupt().ok()) return false;
    clock_->Sleep(std::min(pause_, left));
    pause_ =
        std::min(pause_ * 5 / 4 + std::chrono::milliseconds(1), std::chrono::milliseconds(1000));
    return true;
  }

 private:
  Clock* clock_;
  Deadline deadline_;
  std::chrono::milliseconds pause_{10};
};

inline bool IsTransient(const Status& status) {
  return status.code() == Status::Code::kUnavailable || status.code() == Status::Code::kNoReply;
}

// How long to keep trying a server that has never answered. A wrong address is likelier than an
// outage.
inline constexpr std::chrono::milliseconds kFirstContactPatience{3000};
inline constexpr std::chrono::milliseconds kConnectTimeout{10000};

// Repeats `attempt` while it fails with a transient error, until `patience` runs out. That time
// starts at the first failure, since one attempt may outlast it. `attempt` returns a Status or a
// Result, and must be safe to repeat. A server that has not answered yet gets only
// kFirstContactPatience, from the start.
auto Retry(std::chrono::milliseconds patience, const auto& attempt, bool has_answered = true) {
  std::optional<Backoff> backoff;
  if (!has_answered) backoff.emplace(std::min(patience, kFirstContactPatience));
  const auto waits_after = [&](const Status& status) {
    if (!IsTransient(status)) return false;
    if (!backoff) backoff.emplace(patience);
    return backoff->Wait();
  };
  while (true) {
    auto result = attempt();
    if constexpr (std::is_same_v<decltype(result), Status>) {
      if (!waits_after(result)) return result;
    } else {
      if (!waits_after(result.status())) return result;
    }
  }
}

}  // namespace hbulk
