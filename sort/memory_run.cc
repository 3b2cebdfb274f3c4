#include "sort/memory_run.h"

#include <algorithm>
#include <random>

#include "base/errors.h"
#include "base/pipeline.h"
#include "sort/record_sort.h"

namespace hbulk {
namespace {

constexpr size_t kCostPerRecord = sizeof(uint64_t) + sizeof(Record);
constexpr size_t kFixedCost = 2 * kPadding;
constexpr int kBucketShift = 48;
constexpr uint64_t kOffsetMask = (uint64_t{1} << kBucketShift) - 1;
constexpr size_t kMaxBuckets = 1 << 15;
constexpr size_t kSamplesPerBucket = 16;
constexpr size_t kMinRecordsPerTask = 16384;

// Finds a record's bucket: the number of splitters below it.
class Classifier {
 public:
  explicit Classifier(std::span<const Record> splitters)
      : splitters_(splitters), words_(std::bit_ceil(splitters.size() + 1), UINT64_MAX) {
    if (splitters.empty()) return;
    const std::string_view first = splitters.front().key();
    const std::string_view last = splitters.back().key();
    prefix_ = first.substr(
        0, CommonPrefixPadded(first.data(), last.data(), std::min(first.size(), last.size())));
    std::ranges::transform(splitters, words_.begin(), [&](Record splitter) {
      return KeyWord(splitter.key(), prefix_.size());
    });
  }

  size_t Bucket(Record record) const {
    const std::string_view key = record.key();
    if (const int order = ComparePadded(key.substr(0, prefix_.size()), prefix_)) [[unlikely]] {
      return order < 0 ? 0 : splitters_.size();
    }
    const uint64_t word = KeyWord(key, prefix_.size());
    size_t bucket = 0;
    // Without branches, so that the searches for several records overlap.
    for (size_t step = words_.size() / 2; step > 0; step /= 2) {
      bucket += step & -static_cast<size_t>(words_[bucket + step - 1] < word);
    }
    if (words_[bucket] != word) [[likely]] {
      return bucket;
    }
    const auto ties = std::ranges::equal_range(words_, word).size();
    const std::span<const Record> tied = splitters_.subspan(bucket, ties);
    return bucket + (std::lower_bound(tied.begin(), tied.end(), record) - tied.begin());
  }

 private:
  std::span<const Record> splitters_;
  std::string_view prefix_;
  std::vector<uint64_t> words_;
};

class Buckets final : public SliceSource {
 public:
  Buckets(const Record* records, std::vector<size_t> starts, size_t slice_bytes)
      : records_(records), starts_(std::move(starts)), slice_bytes_(slice_bytes) {}

  Result<bool> Claim(Slice& slice) override {
    slice.bucket = next_;
    return ++next_ < starts_.size();
  }

  Status Load(Slice& slice) const override {
    slice.records.Clear();
    slice.records.Append({records_ + starts_[slice.bucket], records_ + starts_[slice.bucket + 1]});
    Gather(slice.records, slice.page_bytes);
    SortRecords(slice.records, slice.sort_space);
    return {};
  }

 private:
  // A bucket's records lie scattered over the whole run, and every pass over them would miss the
  // cache and the TLB again. So the short ones are copied together, as far as there is room.
  void Gather(std::span<Record> records, Buffer& room) const {
    constexpr size_t kAhead = 24;
    constexpr size_t kShort = kKiB;
    char* to = room.Resize(2 * slice_bytes_);
    for (size_t i = 0; i < records.size(); ++i) {
      Record::PrefetchAhead(records, i, kAhead);
      const std::string_view bytes = records[i].bytes();
      if (bytes.size() > std::min<size_t>(kShort, room.end() - to)) continue;
      records[i] = Record(std::exchange(to, PutBytes(to, bytes)));
    }
  }

  const Record* records_;
  std::vector<size_t> starts_;
  size_t slice_bytes_;
  size_t next_ = 0;
};

}  // namespace

Result<MemoryRun> MemoryRun::Create(size_t capacity) {
  capacity = RoundUp(capacity, sizeof(uint64_t));
  HB_ASSIGN(PageMemory memory, AllocatePages(capacity));
  return MemoryRun(std::move(memory), capacity);
}

size_t MemoryRun::Cost(const RecordBuffer& records) {
  return records.bytes().size() + records.size() * kCostPerRecord + kFixedCost;
}

bool MemoryRun::HasRoomFor(const RecordBuffer& records) const {
  return bytes_ + count_ * kCostPerRecord + Cost(records) <= capacity_;
}

MemoryRun::Place MemoryRun::Reserve(const RecordBuffer& records) {
  const Place place{bytes_, count_};
  bytes_ += records.bytes().size();
  count_ += records.size();
  return place;
}

void MemoryRun::Fill(Place place, const RecordBuffer& records) {
  PutBytes(memory_.get() + place.offset, records.bytes());
  uint64_t* slot = reinterpret_cast<uint64_t*>(memory_.get() + capacity_) - place.index;
  for (const uint32_t offset : records.offsets()) *--slot = place.offset + offset;
}

void MemoryRun::Clear() { bytes_ = count_ = 0; }

std::span<uint64_t> MemoryRun::Offsets() const {
  return {reinterpret_cast<uint64_t*>(memory_.get() + capacity_) - count_, count_};
}

// Samples by bytes, so that buckets are even in size however much the records vary.
Array<Record> MemoryRun::SampleSplitters(size_t buckets) const {
  const std::span<const uint64_t> offsets = Offsets();
  const size_t count = buckets == 1 ? 0 : buckets * kSamplesPerBucket;
  std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): repeatable on purpose.
  Array<Record> samples;
  for (size_t i = 0; i < count; ++i) {
    const size_t stride = DivideUp(bytes_, count);
    const size_t byte = i * stride + random() % stride;
    const auto holder = std::ranges::partition_point(
        offsets, [&](uint64_t offset) { return (offset & kOffsetMask) > byte; });
    samples.Push(Record(memory_.get() + (*holder & kOffsetMask)));
  }
  Buffer space;
  SortRecords(samples, space);
  Array<Record> splitters;
  for (size_t i = 1; i < buckets; ++i) splitters.Push(samples[i * kSamplesPerBucket]);
  return splitters;
}

Result<std::unique_ptr<SliceSource>> MemoryRun::Deal(size_t slice_bytes, size_t threads) {
  const size_t buckets = std::clamp<size_t>(DivideUp(bytes_, slice_bytes), 1, kMaxBuckets);
  const Array<Record> splitters = SampleSplitters(buckets);
  const Classifier classifier(splitters);
  const char* const base = memory_.get();
  auto* const dealt =
      reinterpret_cast<Record*>(memory_.get() + RoundUp(bytes_ + kPadding, alignof(Record)));

  // A counting sort. Each task takes a stretch of records in the order of their arrival.
  const size_t tasks = std::clamp<size_t>(count_ / kMinRecordsPerTask, 1, 2 * threads);
  const auto stretch = [&](size_t task) {
    const size_t begin = count_ * task / tasks;
    const size_t end = count_ * (task + 1) / tasks;
    return Offsets().subspan(count_ - end, end - begin);
  };
  std::vector<std::vector<size_t>> counts(tasks, std::vector<size_t>(buckets));
  HB_TRY(ParallelFor(threads, tasks, [&](size_t task) {
    constexpr size_t kAhead = 32;
    const std::span<uint64_t> offsets = stretch(task);
    for (size_t i = offsets.size(); i-- > 0;) {
      if (i >= kAhead) __builtin_prefetch(base + (offsets[i - kAhead] & kOffsetMask) + 8);
      const uint64_t offset = offsets[i] & kOffsetMask;
      const size_t bucket = classifier.Bucket(Record(base + offset));
      offsets[i] = bucket << kBucketShift | offset;
      ++counts[task][bucket];
    }
    return Status();
  }));

  std::vector<size_t> starts;
  size_t total = 0;
  for (size_t bucket = 0; bucket < buckets; ++bucket) {
    starts.push_back(total);
    for (std::vector<size_t>& count : counts) total += std::exchange(count[bucket], total);
  }
  starts.push_back(total);

  HB_TRY(ParallelFor(threads, tasks, [&](size_t task) {
    const std::span<uint64_t> offsets = stretch(task);
    for (size_t i = offsets.size(); i-- > 0;) {
      dealt[counts[task][offsets[i] >> kBucketShift]++] = Record(base + (offsets[i] & kOffsetMask));
    }
    return Status();
  }));
  return std::make_unique<Buckets>(dealt, std::move(starts), std::min(slice_bytes, bytes_));
}

}  // namespace hbulk
