#pragma once

#include <mutex>

#include "io/net/retry.h"

namespace hbulk {

// Spaces out the bytes that all threads send, so that together they keep to one rate. Thread-safe.
class RateLimiter {
 public:
  // `clock` must outlive the limiter.
  explicit RateLimiter(uint64_t bytes_per_second, Clock& clock = Clock::System())
      : rate_(bytes_per_second), clock_(clock) {}

  // Waits for a turn, and returns how many of the `wanted` bytes may be sent in it. A turn is
  // short, so that no server takes a waiting sender for dead.
  size_t Take(size_t wanted) {
    constexpr uint64_t kTurnsInASecond = 20;
    const size_t size = std::min<uint64_t>(wanted, rate_ / kTurnsInASecond + 1);
    std::unique_lock lock(mutex_);
    // Time in which nothing was sent is not made up for.
    const Deadline turn = std::max(next_turn_, clock_.Now());
    next_turn_ = turn + std::chrono::nanoseconds(size * std::nano::den / rate_);
    lock.unlock();
    clock_.Sleep(TimeLeft(turn, clock_));
    return size;
  }

 private:
  const uint64_t rate_;
  Clock& clock_;
  std::mutex mutex_;
  Deadline next_turn_;
};

}  // namespace hbulk
