#include "sort/key_sampler.h"

#include <algorithm>
#include <flat_map>

#include "base/errors.h"
#include "base/hash.h"
#include "base/text.h"
#include "sort/cut_planner.h"

namespace hbulk {
namespace {

// With this many samples, the standard deviation of a part's weight is about 1.1%.
constexpr size_t kSamplesPerPart = 8192;
constexpr size_t kMaxSamples = 1 << 21;

// Beyond this size, a split key is cut to the bytes that tell it from the key before.
constexpr size_t kLongKey = kKiB;

// KeyTally remembers this many identities of one row, and counts any other identity each time it
// comes. A row with so many is heavy either way.
constexpr size_t kMaxIdentitiesOfRow = 4096;

// Whether a record is sampled: `hash`, as a fraction in [0, 1), is below weight / threshold.
bool IsDrawn(uint64_t hash, uint32_t weight, double threshold) {
  return static_cast<double>(static_cast<int64_t>(hash >> 11)) * 0x1p-53 * threshold < weight;
}

// A candidate has the record's number as its position, and its identity as its payload.
bool IsDrawnByNumber(Record candidate, double threshold) {
  return IsDrawn(SplitMix(0, candidate.position()), candidate.weight(), threshold);
}

bool IsDrawnAtAll(Record candidate, double threshold) {
  return IsDrawnByNumber(candidate, threshold) ||
         IsDrawn(LoadUnaligned<uint64_t>(candidate.payload().data()), candidate.weight(),
                 threshold);
}

// Adds up the weight that one key's samples stand for.
class KeyTally {
 public:
  void Add(Record sample, double threshold) {
    const auto identity = LoadUnaligned<uint64_t>(sample.payload().data());
    const double weight = IsDrawnByNumber(sample, threshold)
                              ? sample.weight()
                              : std::max<double>(sample.weight(), threshold);
    if (const auto seen = weights_.find(identity); seen != weights_.end()) {
      total_ -= seen->second;
      seen->second = std::min(seen->second, weight);
      total_ += seen->second;
      return;
    }
    if (weights_.size() < kMaxIdentitiesOfRow) weights_.emplace(identity, weight);
    total_ += weight;
  }

  double TakeTotal() {
    weights_.clear();
    return std::exchange(total_, 0);
  }

 private:
  std::flat_map<uint64_t, double> weights_;
  double total_ = 0;
};

}  // namespace

KeySampler::KeySampler(size_t parts, const Resources& resources, size_t shares)
    : sample_size_(std::max<size_t>(
          std::min(parts * kSamplesPerPart, kMaxSamples) / DivideUp(shares, 2), 256)),
      max_pending_bytes_(std::min(resources.memory / 8, kGiB)),
      max_split_bytes_(resources.memory / 4),
      candidates_(resources.WithMemory(resources.memory / 2)) {}

// The weight that one sample stands for. A heavier record is certain to be sampled.
double KeySampler::Threshold(uint64_t total_weight) const {
  return static_cast<double>(total_weight) / static_cast<double>(sample_size_);
}

Status KeySampler::AddRepeating(const RecordBuffer& records, uint64_t first_number,
                                std::span<const uint64_t> identities) {
  const double threshold = Threshold(total_weight_ += records.weight());
  RecordBuffer chosen;
  for (size_t i = 0; i < records.size(); ++i) {
    const Record record = records[i];
    const uint64_t number = first_number + i;
    const uint64_t identity = identities.empty() ? SplitMix(1, ~number) : identities[i];
    if (IsDrawn(std::min(SplitMix(0, number), identity), record.weight(), threshold)) {
      chosen.Add(record.key(), {reinterpret_cast<const char*>(&identity), sizeof(identity)}, number,
                 record.weight());
    }
  }
  const std::lock_guard lock(mutex_);
  for (size_t i = 0; i < chosen.size(); ++i) pending_.Add(chosen[i]);
  const bool due = pending_.size() > next_weeding_ || pending_.bytes().size() > max_pending_bytes_;
  return due ? Weed(false) : Status();
}

Status KeySampler::Weed(bool flush) {
  const double threshold = Threshold(total_weight_);
  pending_.KeepIf([&](Record candidate) { return IsDrawnAtAll(candidate, threshold); });
  next_weeding_ = pending_.size() + 2 * sample_size_;
  if (!flush && pending_.bytes().size() <= max_pending_bytes_ / 4 * 3) return {};
  HB_TRY(candidates_.Add(pending_));
  pending_.Clear();
  return {};
}

Status KeySampler::ForEachKey(const std::function<void(std::string_view, double)>& visit) {
  const double threshold = Threshold(total_weight_);
  HB_ASSIGN(const std::unique_ptr<SortedReader> reader, candidates_.Read());
  std::string key;
  KeyTally tally;
  HB_TRY(reader->TakeWhile([&](Record candidate) {
    if (!IsDrawnAtAll(candidate, threshold)) return true;
    if (candidate.key() != key) {
      if (!key.empty()) visit(key, tally.TakeTotal());
      key = candidate.key();
    }
    tally.Add(candidate, threshold);
    return true;
  }));
  if (!key.empty()) visit(key, tally.TakeTotal());
  return {};
}

Result<RecordBuffer> KeySampler::Export() {
  HB_TRY(Weed(true));
  RecordBuffer sample;
  HB_TRY(ForEachKey([&](std::string_view key, double weight) {
    for (auto rest = static_cast<uint64_t>(weight); rest > 0;) {
      const uint64_t part = std::min<uint64_t>(rest, UINT32_MAX);
      sample.Add(key, {}, sample.size(), part);
      rest -= part;
    }
  }));
  return sample;
}

Result<std::vector<std::string>> KeySampler::SplitKeys(size_t parts) {
  HB_TRY(Weed(true));
  CutPlanner planner(parts);
  size_t keys_left = 0;
  HB_TRY(ForEachKey([&](std::string_view, double weight) {
    planner.AddRow(weight);
    ++keys_left;
  }));
  const std::vector<double> cuts = planner.Plan();

  std::vector<std::string> splits;
  size_t split_count = 0;
  size_t split_bytes = 0;
  double position = 0;
  std::string previous;
  HB_TRY(ForEachKey([&](std::string_view key, double weight) {
    const bool is_due = split_count < cuts.size() && (position + weight / 2 > cuts[split_count] ||
                                                      keys_left <= cuts.size() - split_count);
    if (is_due && !previous.empty()) {
      const size_t common = std::ranges::mismatch(previous, key).in2 - key.begin();
      const std::string_view split = key.size() > kLongKey ? key.substr(0, common + 1) : key;
      ++split_count;
      split_bytes += split.size();
      if (split_bytes <= max_split_bytes_) splits.emplace_back(split);
    }
    previous = key;
    position += weight;
    --keys_left;
  }));
  if (split_bytes <= max_split_bytes_) return splits;
  return UsageError("the split keys take {}; give {} times the --memory, or fewer --regions",
                    FormatSize(split_bytes), DivideUp(split_bytes, max_split_bytes_));
}

}  // namespace hbulk
