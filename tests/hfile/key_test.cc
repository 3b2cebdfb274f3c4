#include "hfile/key.h"

#include "tests/support/cells.h"

namespace hbulk {
namespace {

TEST(Key, AnIndexKeyLiesBetweenItsNeighbours) {
  Random random(1);
  const std::vector<TestCell> cells = RandomCells(random, 3000);
  for (size_t i = 1; i < cells.size(); ++i) {
    const OwnedKey left(cells[i - 1].view());
    const OwnedKey right(cells[i].view());
    const OwnedKey between = ShortKeyBetween(left.key(), right.key());
    ASSERT_LT(CompareKeys(left.key(), between.key()), 0) << cells[i];
    ASSERT_LE(CompareKeys(between.key(), right.key()), 0) << cells[i];
    ASSERT_LE(between.key().bytes().size(), right.key().bytes().size());
  }
}

TEST(Key, SortsBytesUnsignedAndThenNewestAndMarkersFirst) {
  const std::vector<TestCell> ascending = {{"a", "f", "", 1, CellType::kDeleteFamily},
                                           {"a", "f", "", 1},
                                           {"a", "f", "q", 2},
                                           {"a", "f", "q", 1},
                                           {"a", "f", "\x80", 9},
                                           {"a", "g", "", 9},
                                           {"aa", "f"},
                                           {"b", "f"},
                                           {"\x80", "f"}};
  for (size_t i = 1; i < ascending.size(); ++i) {
    const Cell low = ascending[i - 1].view();
    const Cell high = ascending[i].view();
    EXPECT_TRUE(std::is_lt(CompareKeys(low, high))) << i;
    EXPECT_LT(CompareKeys(OwnedKey(low).key(), OwnedKey(high).key()), 0) << i;
  }
}

}  // namespace
}  // namespace hbulk
