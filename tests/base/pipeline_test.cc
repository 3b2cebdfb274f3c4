#include "base/pipeline.h"

#include <atomic>
#include <numeric>
#include <thread>

#include "tests/support/testing.h"

namespace hbulk {
namespace {

class PipelineTest : public testing::TestWithParam<size_t> {
 protected:
  // Numbers the items, and makes them overtake each other.
  void Feed(Pipeline& pipeline, size_t count) {
    numbers_.resize(pipeline.slots());
    pipeline.SetSource([this, count](size_t slot) -> Result<size_t> {
      numbers_[slot] = next_;
      return next_++ < count ? 1 : 0;
    });
    pipeline.AddParallel([this](size_t slot) {
      std::this_thread::sleep_for(std::chrono::microseconds(numbers_[slot] * 7919 % 200));
      return Status();
    });
  }

  Pipeline::Stage Collect(std::vector<size_t>& seen) {
    return [this, &seen](size_t slot) {
      seen.push_back(numbers_[slot]);
      return Status();
    };
  }

  static std::vector<size_t> Count(size_t count) {
    std::vector<size_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }

  std::vector<size_t> numbers_;
  size_t next_ = 0;
};

TEST_P(PipelineTest, OrderedStagesSeeTheSourcesOrder) {
  Pipeline pipeline(GetParam());
  Feed(pipeline, 300);
  std::vector<size_t> first;
  std::vector<size_t> second;
  pipeline.AddInOrder(Collect(first));
  pipeline.AddInOrder(Collect(second));
  Ok(pipeline.Run());
  EXPECT_EQ(first, Count(300));
  EXPECT_EQ(second, Count(300));
}

TEST_P(PipelineTest, ReportsTheEarliestErrorAfterFinishingWhatCameBefore) {
  Pipeline pipeline(GetParam());
  Feed(pipeline, SIZE_MAX);
  pipeline.AddParallel(
      [&](size_t slot) { return numbers_[slot] < 50 ? Status() : IoError("{}", numbers_[slot]); });
  std::vector<size_t> seen;
  pipeline.AddInOrder(Collect(seen));
  EXPECT_EQ(ErrorOf(pipeline.Run()), "50");
  EXPECT_EQ(seen, Count(50));
}

TEST_P(PipelineTest, KeepsTheBytesInFlightBounded) {
  Pipeline pipeline(GetParam(), 3);
  Feed(pipeline, 200);
  std::atomic<size_t> inside{0};
  pipeline.AddParallel([&](size_t) {
    EXPECT_LE(++inside, 3);
    std::this_thread::sleep_for(std::chrono::microseconds(300));
    --inside;
    return Status();
  });
  Ok(pipeline.Run());
}

TEST_P(PipelineTest, TurnsAFailedAllocationIntoAnError) {
  const Status status =
      ParallelFor(GetParam(), 10, [](size_t) -> Status { throw std::bad_alloc(); });
  EXPECT_THAT(ErrorOf(status), HasSubstr("out of memory"));
}

INSTANTIATE_TEST_SUITE_P(Threads, PipelineTest, testing::Values(1, 2, 16));

}  // namespace
}  // namespace hbulk
