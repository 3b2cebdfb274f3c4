#include "io/net/rate_limiter.h"

#include "tests/support/testing.h"

namespace hbulk {
namespace {

using namespace std::chrono_literals;

class SteppedClock final : public Clock {
 public:
  Deadline Now() const override { return now_; }
  void Sleep(std::chrono::milliseconds time) override { now_ += time; }

 private:
  Deadline now_;
};

TEST(RateLimiter, KeepsToItsRateEvenAfterAPause) {
  SteppedClock clock;
  RateLimiter limiter(1000000, clock);
  clock.Sleep(1h);
  const Deadline start = clock.Now();
  for (size_t left = 10000000; left > 0;) left -= limiter.Take(std::min<size_t>(left, 1 << 20));
  EXPECT_GT(clock.Now() - start, 9900ms);
  EXPECT_LT(clock.Now() - start, 10100ms);
}

TEST(Retry, CountsItsPatienceFromTheFirstFailure) {
  int attempts = 0;
  const Status status = Retry(20ms, [&]() -> Status {
    if (++attempts > 1) return {};
    std::this_thread::sleep_for(30ms);
    return NoReplyError("a long upload was cut off");
  });
  EXPECT_TRUE(status.ok());
}

}  // namespace
}  // namespace hbulk
