#include "records/arrow/column_lanes.h"

#include <algorithm>

#include "base/errors.h"

namespace hbulk {
namespace {

// A lane decodes ahead only while it holds less than both of these.
constexpr size_t kMaxReadyBatches = 4;
constexpr size_t kMaxReadyBytes = 2 * kMiB;

}  // namespace

size_t RowsInBatch(uint64_t bytes, uint64_t rows, size_t columns, const ArrowBudget& budget) {
  // A decoded value takes some bytes however well it was encoded.
  const size_t bytes_a_row = bytes / std::max<uint64_t>(rows, 1) + 8 * columns + 1;
  return std::clamp<size_t>(std::min(kMiB, budget.limit / 32) / bytes_a_row, 1, 8192);
}

bool ColumnLanes::ReadAhead() {
  Lock lock(mutex_);
  return Advance(lock);
}

bool ColumnLanes::Advance(Lock& lock) {
  Lane* lane = nullptr;
  for (Lane& other : lanes_) {
    if (other.busy || other.ended || other.ready.size() >= kMaxReadyBatches ||
        other.ready_bytes >= kMaxReadyBytes)
      continue;
    if (lane == nullptr || other.ready.size() < lane->ready.size()) lane = &other;
  }
  if (lane == nullptr) return false;
  lane->busy = true;
  lock.unlock();
  Ready ready{};
  Status status = CatchOutOfMemory([&]() -> Status {
    if (lane->reader == nullptr) {
      HB_ASSIGN(lane->reader, open_(lane - lanes_.data()));
    }
    do {
      HB_ASSIGN(ready.batch, lane->reader->Next());
    } while (ready.batch != nullptr && ready.batch->rows() == 0);
    if (ready.batch == nullptr) {
      lane->reader.reset();
    } else {
      ready.bytes_a_row = DivideUp(ready.batch->bytes() + 1, ready.batch->rows());
    }
    return {};
  });
  lock.lock();
  if (status.ok() && ready.batch != nullptr) {
    lane->ready_bytes += ready.bytes_a_row * ready.batch->rows();
    status = CatchOutOfMemory([&] {
      lane->ready.push_back(ready);
      return Status();
    });
  }
  lane->error = status;
  lane->ended = !status.ok() || ready.batch == nullptr;
  lane->busy = false;
  advanced_.notify_all();
  return true;
}

Result<ColumnLanes::Rows> ColumnLanes::Next(size_t bytes) {
  Lock lock(mutex_);
  Rows rows{.count = SIZE_MAX};
  size_t bytes_a_row = 0;
  for (const Lane& lane : lanes_) {
    while (lane.ready.empty() && !lane.ended) {
      if (!Advance(lock)) advanced_.wait(lock);
    }
    if (lane.ready.empty()) {
      HB_TRY(lane.error);
      continue;
    }
    const Ready& front = lane.ready.front();
    rows.parts.push_back({front.batch, front.taken});
    rows.count = std::min(rows.count, front.batch->rows() - front.taken);
    bytes_a_row += front.bytes_a_row;
  }
  if (rows.parts.empty()) return Rows();
  if (rows.parts.size() < lanes_.size())
    return CorruptError("{} has columns of different lengths; copy or write it again", name_);
  // Rows that take few bytes here still take some in a record.
  constexpr size_t kLeastBytesARow = 32;
  const size_t pieces = DivideUp(rows.count * std::max(bytes_a_row, kLeastBytesARow), bytes);
  rows.count = DivideUp(rows.count, pieces);
  rows.bytes = rows.count * bytes_a_row;
  for (Lane& lane : lanes_) {
    Ready& front = lane.ready.front();
    front.taken += rows.count;
    if (front.taken < front.batch->rows()) continue;
    lane.ready_bytes -= front.bytes_a_row * front.batch->rows();
    lane.ready.pop_front();
  }
  return rows;
}

}  // namespace hbulk
