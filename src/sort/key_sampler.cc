#include "hbulk/sort/key_sampler.h"

#include <algorithm>

#include "hbulk/base/errors.h"
#include "hbulk/base/hash.h"

namespace hbulk {
namespace {

// A part's weight then errs by about 1.1%, as a standard deviation.
constexpr size_t kSamplesPerPart = 8192;
constexpr size_t kMaxSamples = 1 << 21;

// A fraction in [0, 1).
double Chance(uint64_t number) {
  return static_cast<double>(static_cast<int64_t>(SplitMix(0, number) >> 11)) * 0x1p-53;
}

bool IsSampled(uint64_t number, uint32_t weight, double threshold) {
  return Chance(number) * threshold < weight;
}

}  // namespace

KeySampler::KeySampler(size_t parts, const Resources& resources, size_t shares)
    : sample_size_(std::max<size_t>(
          std::min(parts * kSamplesPerPart, kMaxSamples) / DivideUp(shares, 2), 256)),
      max_pending_bytes_(std::min(resources.memory / 8, kGiB)),
      candidates_(resources.WithMemory(resources.memory / 2)) {}

// The weight that one sample stands for. A heavier record is certain to be sampled.
double KeySampler::Threshold(uint64_t total_weight) const {
  return static_cast<double>(total_weight) / static_cast<double>(sample_size_);
}

Status KeySampler::Add(const RecordBuffer& records, uint64_t first_number) {
  const double threshold = Threshold(total_weight_ += records.weight());
  RecordBuffer chosen;
  for (size_t i = 0; i < records.size(); ++i) {
    const Record record = records[i];
    if (IsSampled(first_number + i, record.weight(), threshold)) {
      chosen.Add(record.key(), {}, first_number + i, record.weight());
    }
  }
  const std::lock_guard lock(mutex_);
  for (size_t i = 0; i < chosen.size(); ++i) pending_.Add(chosen[i]);
  const bool due =
      pending_.size() > 2 * sample_size_ || pending_.bytes().size() > max_pending_bytes_;
  return due ? Weed(false) : Status();
}

Status KeySampler::Weed(bool flush) {
  const double threshold = Threshold(total_weight_);
  pending_.KeepIf(
      [&](Record record) { return IsSampled(record.position(), record.weight(), threshold); });
  if (!flush && pending_.bytes().size() <= max_pending_bytes_ / 4 * 3) return {};
  HB_TRY(candidates_.Add(pending_));
  pending_.Clear();
  return {};
}

Status KeySampler::ForEachSample(const std::function<void(Record, double)>& visit) {
  const double threshold = Threshold(total_weight_);
  HB_ASSIGN(const std::unique_ptr<SortedReader> reader, candidates_.Read());
  return reader->TakeWhile([&](Record record) {
    if (IsSampled(record.position(), record.weight(), threshold)) {
      visit(record, std::max<double>(record.weight(), threshold));
    }
    return true;
  });
}

Result<RecordBuffer> KeySampler::Export() {
  HB_TRY(Weed(true));
  RecordBuffer sample;
  HB_TRY(ForEachSample([&](Record record, double weight) {
    sample.Add(record.key(), {}, sample.size(),
               static_cast<size_t>(std::min<double>(weight, UINT32_MAX)));
  }));
  return sample;
}

Result<std::vector<std::string>> KeySampler::SplitKeys(size_t parts) {
  HB_TRY(Weed(true));
  double remaining = 0;
  size_t keys_left = 0;
  std::string previous;
  const auto is_new = [&](Record record) {
    if (record.key() == previous) return false;
    previous = record.key();
    return true;
  };
  HB_TRY(ForEachSample([&](Record record, double weight) {
    remaining += weight;
    if (is_new(record)) ++keys_left;
  }));

  // Each part aims at an equal share of what is left, so one heavy key does not starve the rest.
  std::vector<std::string> splits;
  double in_part = 0;
  previous.clear();
  HB_TRY(ForEachSample([&](Record record, double weight) {
    if (is_new(record)) {
      const size_t parts_left = parts - splits.size();
      const bool full = in_part + weight / 2 > remaining / static_cast<double>(parts_left);
      if (in_part > 0 && parts_left > 1 && (full || keys_left < parts_left)) {
        splits.push_back(previous);
        remaining -= std::exchange(in_part, 0);
      }
      --keys_left;
    }
    in_part += weight;
  }));
  return splits;
}

}  // namespace hbulk
