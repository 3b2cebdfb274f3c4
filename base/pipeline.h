#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "hbulk/status.h"

namespace hbulk {

// The one way in which hbulk uses several cores: a source makes items, and each item passes through
// a list of stages. A thread stays with its item as long as it can, so the item stays in cache; if
// an item has to wait for its turn, the thread leaves it and takes another.
//
// An item is known by its slot, a number below slots(). Stages keep their buffers in arrays indexed
// by slot, and so reuse them without locks.
class Pipeline {
 public:
  // Fills a slot and returns the bytes of work in it, or zero at the end. Never runs twice at once.
  using Source = std::function<Result<size_t>(size_t slot)>;
  using Stage = std::function<Status(size_t slot)>;

  // No new item starts while those in flight add up to `max_bytes`.
  explicit Pipeline(size_t threads, size_t max_bytes = SIZE_MAX)
      : threads_(threads), max_bytes_(max_bytes) {}

  static size_t SlotsFor(size_t threads) { return threads == 1 ? 1 : 2 * threads; }
  size_t slots() const { return SlotsFor(threads_); }

  void SetSource(Source source) { source_ = std::move(source); }

  // Work that the source will need later. Threads call it between items, several at once, for as
  // long as it returns true.
  void SetReadAhead(std::function<bool()> work) { read_ahead_ = std::move(work); }

  // A stage that works on many items at once. An item never waits to enter it.
  void AddParallel(Stage stage) { steps_.push_back({std::move(stage), false}); }

  // A stage that sees one item at a time, in the source's order.
  void AddInOrder(Stage stage) { steps_.push_back({std::move(stage), true}); }

  // Runs on the calling thread and others, until every item has passed. After an error, earlier
  // items still finish and later ones are dropped, so the error returned is the one that a single
  // thread would have met first.
  Status Run() const;

 private:
  class Execution;
  struct Step {
    Stage stage;
    bool in_order;
  };

  size_t threads_;
  size_t max_bytes_;
  Source source_;
  std::function<bool()> read_ahead_;
  std::vector<Step> steps_;
};

// The seconds spent in all the pipelines that this thread has run.
struct PipelineTimes {
  double elapsed = 0;
  double in_order = 0;    // In sources and ordered stages.
  double bottleneck = 0;  // In each pipeline's busiest source or ordered stage.
};
PipelineTimes& ThisThreadsPipelineTimes();

// Calls `work` with each number below `count`, on up to `threads` threads.
Status ParallelFor(size_t threads, size_t count, const std::function<Status(size_t)>& work);

}  // namespace hbulk
