#include "sort/sorter.h"

#include <algorithm>

#include "base/pipeline.h"
#include "tests/support/testing.h"

namespace hbulk {
namespace {

using Item = std::tuple<std::string, uint64_t, std::string>;  // Key, position and payload.

struct Shape {
  const char* name;
  std::string (*key)(Random& random, size_t i);
};

void PrintTo(const Shape& shape, std::ostream* out) { *out << shape.name; }

constexpr auto kShapes = std::to_array<Shape>({
    {"Awkward", [](Random& random, size_t) { return random.Awkward(18); }},
    {"AllEqual", [](Random&, size_t) { return std::string("same"); }},
    {"LongSharedPrefix",
     [](Random& random, size_t) { return std::string(90, 'p') + random.Awkward(5); }},
    {"TwoPrefixes",
     [](Random& random, size_t i) {
       return std::string(30, i % 2 == 0 ? 'a' : 'b') + random.Awkward(9);
     }},
    {"Sorted", [](Random&, size_t i) { return StrFormat("{:09}", i); }},
    {"Reversed", [](Random&, size_t i) { return StrFormat("{:09}", 999999 - i); }},
});

class SorterTest : public testing::TestWithParam<Shape> {
 protected:
  // Returns the number of merge passes.
  size_t SortAndCheck(size_t count, Resources resources) {
    Random random(count);
    std::vector<Item> items;
    std::vector<RecordBuffer> buffers(DivideUp(count, 200));
    for (size_t i = 0; i < count; ++i) {
      const auto& [key, position, payload] =
          items.emplace_back(GetParam().key(random, i), i * 7919 % count,
                             std::string(random.Below(i % 997 == 0 ? 9000 : 90), 'x'));
      buffers[i / 200].Add(key, payload, position, 1 + payload.size());
    }
    resources.tmp_dir = dir_.path();
    Sorter sorter(resources);
    Ok(ParallelFor(resources.threads, buffers.size(),
                   [&](size_t i) { return sorter.Add(buffers[i]); }));
    const auto reader = Ok(sorter.Read());
    EXPECT_THAT(dir_.Names(), IsEmpty());

    std::vector<Item> sorted;
    for (bool more = true; more; reader->ReadAhead()) {
      const SortedReader::Batch batch = Ok(reader->Next(5000));
      for (const Record record : batch.records)
        sorted.emplace_back(record.key(), record.position(), record.payload());
      more = !batch.records.empty();
    }
    std::ranges::sort(items);
    EXPECT_TRUE(sorted == items);
    return sorter.merge_passes();
  }

  TempDir dir_;
};

TEST_P(SorterTest, SortsInMemory) {
  for (const size_t count : {0, 1, 100, 35000})
    EXPECT_EQ(SortAndCheck(count, {.memory = 16 * kMiB, .threads = 2}), 0);
}

TEST_P(SorterTest, MergesSpilledRuns) {
  EXPECT_EQ(SortAndCheck(30000, {.memory = 2 * kMiB, .threads = 2, .compress_spills = true}), 1);
}

TEST_P(SorterTest, MergesInSeveralPassesWhenMemoryIsShort) {
  EXPECT_GT(SortAndCheck(24000, {.memory = 256 * kKiB, .threads = 3}), 2);
}

INSTANTIATE_TEST_SUITE_P(Keys, SorterTest, testing::ValuesIn(kShapes));

TEST(Sorter, FailsIfRecordsDoNotComeBack) {
  const TempDir dir;
  Sorter sorter({.memory = kMiB, .threads = 1, .tmp_dir = dir.path()});
  // Records that share both key and position break the sorter's contract, and a merge drops some.
  RecordBuffer twins;
  for (int i = 0; i < 100; ++i) twins.Add("key", std::string(1000, 'x'), 0, 1);
  for (int i = 0; i < 50; ++i) Ok(sorter.Add(twins));
  const auto reader = Ok(sorter.Read());
  EXPECT_THAT(ErrorOf(reader->TakeWhile([](Record) { return true; })), HasSubstr("every record"));
}

}  // namespace
}  // namespace hbulk
