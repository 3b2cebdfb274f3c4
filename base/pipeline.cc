#include "base/pipeline.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <numeric>
#include <thread>

#include "base/errors.h"
#include "base/stopwatch.h"
#include "base/thread.h"
#include "hbulk/interrupt.h"

namespace hbulk {

class Pipeline::Execution {
 public:
  explicit Execution(const Pipeline& pipeline)
      : pipeline_(pipeline),
        items_(pipeline.slots()),
        turns_(pipeline.steps_.size()),
        ordered_seconds_(turns_.size() + 1) {
    for (size_t slot = items_.size(); slot-- > 0;) free_slots_.push_back(slot);
  }

  Status Run() {
    const PipelineTimes before = ThisThreadsPipelineTimes();  // Stages may run pipelines too.
    const Stopwatch clock;
    Work();
    helpers_.clear();
    ThisThreadsPipelineTimes() = {
        before.elapsed + clock.Seconds(),
        std::accumulate(ordered_seconds_.begin(), ordered_seconds_.end(), before.in_order),
        before.bottleneck + std::ranges::max(ordered_seconds_)};
    return error_;
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Item {
    uint64_t number = 0;
    size_t bytes = 0;
    size_t step = 0;
    bool parked = false;
  };

  void Work() {
    Lock lock(mutex_);
    while (!ended_ || source_busy_ || free_slots_.size() < items_.size()) {
      const uint64_t seen = changes_;
      if (ResumeParked(lock) || ReadAhead(lock) || Start(lock)) continue;
      AwaitChange(lock, seen);
    }
  }

  bool ResumeParked(Lock& lock) {
    for (size_t slot = 0; slot < items_.size(); ++slot) {
      Item& item = items_[slot];
      if (item.parked && (item.number == turns_[item.step] || item.number > failed_number_)) {
        item.parked = false;
        Carry(slot, lock);
        return true;
      }
    }
    return false;
  }

  bool ReadAhead(Lock& lock) {
    if (ended_ || !pipeline_.read_ahead_) return false;
    lock.unlock();
    bool worked = false;
    // The source does the work itself when it needs it, and then reports any lack of memory.
    (void)CatchOutOfMemory([&] {
      worked = pipeline_.read_ahead_();
      return Status();
    });
    lock.lock();
    return worked;
  }

  bool Start(Lock& lock) {
    if (ended_ || source_busy_ || free_slots_.empty() || bytes_ >= pipeline_.max_bytes_) {
      return false;
    }
    // The slot freed last has the warmest buffers.
    const size_t slot = free_slots_.back();
    free_slots_.pop_back();
    const uint64_t number = next_number_++;
    source_busy_ = true;
    size_t bytes = 0;
    ordered_seconds_.back() += Attempt(number, lock, [&]() -> Status {
      HB_TRY(CheckInterrupt());
      HB_ASSIGN(bytes, pipeline_.source_(slot));
      return {};
    });
    source_busy_ = false;
    ended_ = ended_ || bytes == 0;
    bytes_ += bytes;
    items_[slot] = {.number = number, .bytes = bytes, .step = bytes == 0 ? turns_.size() : 0};
    // Threads start one at a time as items appear, so that a small job pays for few.
    if (!ended_ && helpers_.size() + 1 < pipeline_.threads_)
      TryStartThread(helpers_, [this] { Work(); });
    Announce();
    Carry(slot, lock);
    return true;
  }

  // Takes an item through its remaining steps, or parks it before one where it is not yet its turn.
  void Carry(size_t slot, Lock& lock) {
    Item& item = items_[slot];
    for (; item.step < turns_.size() && item.number < failed_number_; ++item.step) {
      const Step& step = pipeline_.steps_[item.step];
      if (step.in_order && turns_[item.step] != item.number) {
        item.parked = true;
        return;
      }
      const double seconds = Attempt(item.number, lock, [&] { return step.stage(slot); });
      if (step.in_order) {
        ordered_seconds_[item.step] += seconds;
        ++turns_[item.step];
        Announce();
      }
    }
    bytes_ -= item.bytes;
    free_slots_.push_back(slot);
    Announce();
  }

  // Runs `work` without the lock, and records its failure. Returns the seconds that it took.
  double Attempt(uint64_t number, Lock& lock, const auto& work) {
    lock.unlock();
    const Stopwatch clock;
    const Status status = CatchOutOfMemory(work);
    const double seconds = clock.Seconds();
    lock.lock();
    if (!status.ok() && number < failed_number_) {
      failed_number_ = number;
      error_ = status;
      ended_ = true;
    }
    return seconds;
  }

  void Announce() {
    ++changes_;
    changed_.notify_all();
  }

  void AwaitChange(Lock& lock, uint64_t seen) {
    // Most waits are shorter than it takes to put a thread to sleep and wake it.
    constexpr double kSpinSeconds = 100e-6;
    lock.unlock();
    for (const Stopwatch spin; changes_ == seen && spin.Seconds() < kSpinSeconds;) {
      std::this_thread::yield();
    }
    lock.lock();
    changed_.wait(lock, [&] { return changes_ != seen; });
  }

  const Pipeline& pipeline_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<uint64_t> changes_{0};
  std::vector<Item> items_;
  std::vector<size_t> free_slots_;
  std::vector<uint64_t> turns_;          // For each in-order step, the item that may enter next.
  std::vector<double> ordered_seconds_;  // For each step, and then the source.
  uint64_t next_number_ = 0;
  size_t bytes_ = 0;
  bool source_busy_ = false;
  bool ended_ = false;
  uint64_t failed_number_ = UINT64_MAX;
  Status error_;
  std::vector<std::jthread> helpers_;
};

PipelineTimes& ThisThreadsPipelineTimes() {
  thread_local PipelineTimes times;
  return times;
}

Status Pipeline::Run() const { return Execution(*this).Run(); }

Status ParallelFor(size_t threads, size_t count, const std::function<Status(size_t)>& work) {
  if (count == 0) return {};
  Pipeline pipeline(std::min(threads, count));
  std::vector<size_t> numbers(pipeline.slots());
  size_t next = 0;
  pipeline.SetSource([&](size_t slot) -> Result<size_t> {
    numbers[slot] = next;
    return next++ < count ? 1 : 0;
  });
  pipeline.AddParallel([&](size_t slot) { return work(numbers[slot]); });
  return pipeline.Run();
}

}  // namespace hbulk
