#include "sort/key_sampler.h"

#include <algorithm>

#include "tests/support/testing.h"

namespace hbulk {
namespace {

using Weighted = std::vector<std::pair<std::string, size_t>>;

std::vector<std::string> Sample(const Weighted& keys, size_t parts, size_t memory = 64 * kMiB,
                                bool backwards = false) {
  constexpr size_t kBatch = 1000;
  const TempDir dir;
  KeySampler sampler(parts, {.memory = memory, .threads = 1, .tmp_dir = dir.path()});
  const size_t batches = DivideUp(keys.size(), kBatch);
  for (size_t n = 0; n < batches; ++n) {
    const size_t first = (backwards ? batches - 1 - n : n) * kBatch;
    RecordBuffer records;
    for (size_t i = first; i < std::min(first + kBatch, keys.size()); ++i)
      records.Add(keys[i].first, "", i, keys[i].second);
    Ok(sampler.Add(records, first));
  }
  return Ok(sampler.SplitKeys(parts));
}

// Sorted, and ever heavier.
Weighted Drifting() {
  Weighted keys(150000);
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = {StrFormat("{:07}", i), 10 + i / 100};
  return keys;
}

TEST(KeySampler, DividesDriftingInputByWeight) {
  const Weighted keys = Drifting();
  const std::vector<std::string> splits = Sample(keys, 4);
  ASSERT_EQ(splits.size(), 3);
  std::vector<double> parts(4);
  double total = 0;
  for (const auto& [key, weight] : keys) {
    parts[std::ranges::upper_bound(splits, key) - splits.begin()] += static_cast<double>(weight);
    total += static_cast<double>(weight);
  }
  for (const double part : parts) EXPECT_NEAR(part / total * 4, 1, 0.05);
}

TEST(KeySampler, ChoosesTheSameKeysWhateverTheMemoryAndOrderOfArrival) {
  const Weighted keys = Drifting();
  EXPECT_EQ(Sample(keys, 3), Sample(keys, 3, kMiB, true));
}

TEST(KeySampler, OneHeavyKeyDoesNotCostRegions) {
  EXPECT_THAT(Sample({{"a", 1}, {"b", 1}, {"c", 1}, {"d", 1000}}, 4), ElementsAre("b", "c", "d"));
  EXPECT_THAT(Sample({{"a", 1000}, {"b", 1}, {"c", 1}, {"d", 1}, {"e", 1}}, 3),
              ElementsAre("b", "d"));
}

TEST(KeySampler, RowsAroundAGiantRowShareTheOtherPartsEvenly) {
  Weighted keys;
  for (size_t i = 0; i < 900; ++i)
    keys.emplace_back(StrFormat("{:03}", i), i == 300 ? 1 << 20 : 100);
  EXPECT_THAT(Sample(keys, 7), ElementsAre("150", "300", "301", "451", "601", "750"));
}

TEST(KeySampler, CutsLongSplitKeysShort) {
  const std::string tail(2 * kKiB, 'x');
  EXPECT_THAT(Sample({{"aa" + tail, 1}, {"ab" + tail, 1}}, 2), ElementsAre("ab"));
}

TEST(KeySampler, GivesFewerKeysWhenThereAreTooFewRows) {
  EXPECT_THAT(Sample({{"a", 1}, {"a", 1}, {"b", 1}}, 8), ElementsAre("b"));
  EXPECT_THAT(Sample({}, 8), IsEmpty());
}

}  // namespace
}  // namespace hbulk
