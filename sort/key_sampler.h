#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "sort/sorter.h"

namespace hbulk {

// Finds keys that divide records into parts of equal weight, from one pass in any order.
//
// Records with one identity, such as repeated updates of one cell, merge in the output, so they
// count once. A record is drawn if a hash, read as a fraction, is below its weight times the sample
// size over the total weight. There are two draws:
//
// - By its number. That finds every identity that is repeated often, which then counts for its own
//   weight.
// - By its identity. Such a record stands for all the identities that neither draw found.
//
// So the sample depends on the records and the number of parts alone. Until the total is known, the
// weight so far stands in for it; that admits extra candidates, which are weeded out at the end.
// They are weeded now and then as well, and what does not fit in memory goes to a sorter.
class KeySampler {
 public:
  // `parts` sizes the sample. If this sees only one of several `shares` of the input, it takes
  // less.
  KeySampler(size_t parts, const Resources& resources, size_t shares = 1);

  // `first_number` is the number of records before these in the input. `identities` has a hash for
  // each record. Thread-safe.
  Status AddRepeating(const RecordBuffer& records, uint64_t first_number,
                      std::span<const uint64_t> identities);

  // For records of which none repeats another.
  Status Add(const RecordBuffer& records, uint64_t first_number) {
    return AddRepeating(records, first_number, {});
  }

  // The first key of each part but the first, ascending. There are fewer than parts - 1 if there
  // are too few distinct keys. Call after the last Add. Requires that no key is empty.
  Result<std::vector<std::string>> SplitKeys(size_t parts);

  // In place of that: the sample, each key with the weight that it stands for, for another sampler.
  Result<RecordBuffer> Export();

 private:
  double Threshold(uint64_t total_weight) const;
  Status Weed(bool flush);
  // Visits the sampled keys in order, each with the weight that it stands for.
  Status ForEachKey(const std::function<void(std::string_view, double)>& visit);

  size_t sample_size_;
  size_t max_pending_bytes_;
  size_t max_split_bytes_;
  std::atomic<uint64_t> total_weight_{0};
  std::mutex mutex_;
  RecordBuffer pending_;
  size_t next_weeding_ = 0;  // As a size of `pending_`.
  Sorter candidates_;
};

}  // namespace hbulk
