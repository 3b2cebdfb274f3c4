#include "sort/sorted_reader.h"

#include "base/errors.h"

namespace hbulk {

SortedReader::SortedReader(std::unique_ptr<SliceSource> source, size_t slices,
                           uint64_t total_weight)
    : source_(std::move(source)), storage_(slices), weight_left_(total_weight) {
  for (Loaded& loaded : storage_) free_.push_back(&loaded);
}

bool SortedReader::ReadAhead() {
  Lock lock(mutex_);
  return LoadOne(lock);
}

bool SortedReader::LoadOne(Lock& lock) {
  if (exhausted_ || free_.empty()) return false;
  Loaded& loaded = *free_.back();
  // A claim cannot be undone, so a lack of memory must reach the reader as this slice's error.
  queue_.push_back(&loaded);
  bool claimed = false;
  loaded.status = CatchOutOfMemory([&]() -> Status {
    HB_ASSIGN(claimed, source_->Claim(loaded.slice));
    return {};
  });
  exhausted_ = !claimed;
  if (exhausted_ && loaded.status.ok()) {
    queue_.pop_back();
    changed_.notify_all();
    return false;
  }
  free_.pop_back();
  loaded.ready = false;

  lock.unlock();
  if (claimed) loaded.status = CatchOutOfMemory([&] { return Load(loaded); });
  lock.lock();

  loaded.ready = true;
  changed_.notify_all();
  return true;
}

Status SortedReader::Load(Loaded& loaded) const {
  HB_TRY(source_->Load(loaded.slice));
  const std::span<const Record> records = loaded.slice.records;
  uint64_t* through = loaded.weight_through.Resize(records.size());
  uint64_t total = 0;
  for (size_t i = 0; i < records.size(); ++i) through[i] = total += records[i].weight();
  return {};
}

// Makes current_ a slice with unread records, or null at the end.
Status SortedReader::Advance() {
  while (current_ == nullptr || position_ == current_->slice.records.size()) {
    current_.reset();
    position_ = 0;
    Lock lock(mutex_);
    while (queue_.empty() || !queue_.front()->ready) {
      if (queue_.empty() && LoadOne(lock)) continue;
      if (queue_.empty() && exhausted_) {
        if (weight_left_ == 0) return {};
        return CorruptError("the sort did not give back every record; report this fault in hbulk");
      }
      changed_.wait(lock);
    }
    HB_TRY(queue_.front()->status);
    Loaded* const next = queue_.front();
    queue_.pop_front();
    if (!next->weight_through.empty()) weight_left_ -= next->weight_through.end()[-1];
    lock.unlock();  // If the pointer cannot be allocated, its deleter runs at once.
    current_ = std::shared_ptr<Loaded>(next, [this](Loaded* loaded) {
      const std::lock_guard guard(mutex_);
      free_.push_back(loaded);
      changed_.notify_all();
    });
  }
  return {};
}

Result<SortedReader::Batch> SortedReader::Next(size_t weight) {
  HB_TRY(Advance());
  if (current_ == nullptr) return Batch();
  const Array<uint64_t>& through = current_->weight_through;
  const uint64_t before = position_ == 0 ? 0 : through[position_ - 1];
  const uint64_t* last = std::lower_bound(&through[position_], through.end() - 1, before + weight);
  const size_t first = std::exchange(position_, last + 1 - through.begin());
  return Batch{{&current_->slice.records[first], position_ - first}, *last - before, current_};
}

Status SortedReader::TakeWhile(const std::function<bool(Record)>& take) {
  while (true) {
    HB_TRY(Advance());
    if (current_ == nullptr || !take(current_->slice.records[position_])) return {};
    ++position_;
  }
}

}  // namespace hbulk
