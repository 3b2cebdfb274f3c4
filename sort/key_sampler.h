#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "sort/sorter.h"

namespace hbulk {

// Finds keys that divide records into parts of equal weight, from one pass in any order.
//
// A record's identity is a hash that it shares with the records that it merges with in the output,
// such as repeated updates of one cell. Each identity counts once. A record is drawn if a hash,
// read as a fraction, is below its weight times the sample size over the total weight. There are
// two draws:
//
// - By its number. That finds every identity that is repeated often, which then counts for its own
//   weight.
// - By its identity. Such a record stands for all the identities that neither draw found.
//
// The sample thus depends only on the records and the number of parts. Until the total weight is
// known, the weight so far stands in for it, which admits extra candidates. The extra candidates
// are weeded out now and then, and at the end. Candidates that do not fit in memory go to a Sorter.
class KeySampler {
 public:
  // `parts` sets the size of the sample. If the input is divided among `shares` samplers, each
  // takes a smaller sample.
  KeySampler(size_t parts, const Resources& resources, size_t shares = 1);

  // `first_number` is the number of input records before `records`. `identities` has a hash for
  // each record. Thread-safe.
  Status AddRepeating(const RecordBuffer& records, uint64_t first_number,
                      std::span<const uint64_t> identities);

  // AddRepeating for records that all have different identities.
  Status Add(const RecordBuffer& records, uint64_t first_number) {
    return AddRepeating(records, first_number, {});
  }

  // The first key of each part but the first, ascending. There are fewer than parts - 1 if there
  // are too few distinct keys. Call after the last Add. Requires that no key is empty.
  Result<std::vector<std::string>> SplitKeys(size_t parts);

  // Call instead of SplitKeys to pass the sample to another sampler. Returns each sampled key with
  // the weight that it stands for.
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
  size_t next_weeding_ = 0;  // Weed runs when `pending_` has more records than this.
  Sorter candidates_;
};

}  // namespace hbulk
