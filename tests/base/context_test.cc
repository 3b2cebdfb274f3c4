#include "base/context.h"

#include <atomic>
#include <thread>

#include "base/pipeline.h"
#include "tests/support/testing.h"

namespace hbulk {
namespace {

TEST(Context, AStopTokenStopsItsOwnJobAndNoOther) {
  const std::stop_source source;
  {
    const Context context({}, source.get_token());
    std::atomic<size_t> done = 0;
    const Status status = ParallelFor(4, 1000, [&](size_t i) {
      if (i == 10) source.request_stop();
      ++done;
      return Status();
    });
    EXPECT_EQ(status.code(), Status::Code::kInterrupted);
    EXPECT_LT(done, 1000);
    const Context inner({}, {});
    EXPECT_FALSE(CheckInterrupt().ok());
    std::jthread([] { EXPECT_TRUE(CheckInterrupt().ok()); }).join();
  }
  EXPECT_TRUE(CheckInterrupt().ok());
}

TEST(Context, EveryThreadOfAnInnerJobReportsToTheOuterCallback) {
  uint64_t total = 0;
  const Context outer([&](const Progress& progress) { total += progress.done_bytes; }, {});
  const Context inner({}, {});
  Ok(ParallelFor(4, 1000, [](size_t) {
    ReportProgress({"counting", 1});
    return Status();
  }));
  EXPECT_EQ(total, 1000);
}

}  // namespace
}  // namespace hbulk
