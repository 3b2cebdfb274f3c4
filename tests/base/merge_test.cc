#include "base/merge.h"

#include <algorithm>

#include "tests/support/testing.h"

namespace hbulk {
namespace {

struct Cursor {
  bool done() const { return next == values.size(); }
  bool operator<(const Cursor& other) const { return values[next] < other.values[other.next]; }

  size_t number;
  std::vector<size_t> values;
  size_t next = 0;
};

TEST(Merger, MergesAnyNumberOfSequencesWithEarlierOnesFirstAmongEquals) {
  Random random(1);
  for (size_t count = 0; count < 20; ++count) {
    std::vector<Cursor> cursors;
    std::vector<std::pair<size_t, size_t>> expected;
    for (size_t number = 0; number < count; ++number) {
      Cursor& cursor = cursors.emplace_back(Cursor{number});
      while (!random.OneIn(8))
        expected.emplace_back(cursor.values.emplace_back(random.Below(10)), number);
      std::ranges::sort(cursor.values);
    }
    std::ranges::sort(expected);
    std::vector<std::pair<size_t, size_t>> merged;
    for (Merger merger(PointersTo(cursors), std::less()); !merger.done(); merger.Restore()) {
      Cursor& top = merger.top();
      merged.emplace_back(top.values[top.next++], top.number);
    }
    EXPECT_EQ(merged, expected);
  }
}

}  // namespace
}  // namespace hbulk
