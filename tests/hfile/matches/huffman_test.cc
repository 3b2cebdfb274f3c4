#include "hfile/matches/huffman.h"

#include "tests/support/testing.h"

namespace hbulk {
namespace {

std::vector<int> SizesFor(const std::vector<uint32_t>& counts, int max_size) {
  std::vector<HuffmanCode> codes(counts.size());
  MakeHuffmanCodes(counts, max_size, codes);
  std::vector<int> sizes;
  sizes.reserve(codes.size());
  for (const HuffmanCode code : codes) sizes.push_back(code.size);
  return sizes;
}

TEST(Huffman, GivesFrequentSymbolsShortCodes) {
  EXPECT_THAT(SizesFor({1, 8, 0, 2, 1, 4}, 15), ElementsAre(4, 1, 0, 3, 4, 2));
}

TEST(Huffman, CompletesACodeOfFewerThanTwoSymbols) {
  EXPECT_THAT(SizesFor({0, 0, 0}, 15), ElementsAre(1, 1, 0));
  EXPECT_THAT(SizesFor({5, 0, 0}, 15), ElementsAre(1, 1, 0));
  EXPECT_THAT(SizesFor({0, 0, 5}, 15), ElementsAre(1, 0, 1));
}

TEST(Huffman, KeepsTheDeepestTreeCompleteWithinTheLimit) {
  std::vector<uint32_t> fibonacci = {1, 1};
  while (fibonacci.size() < 30) fibonacci.push_back(fibonacci.back() + fibonacci.end()[-2]);
  for (const int limit : {5, 7, 15}) {
    int space = 0;
    for (const int size : SizesFor(fibonacci, limit)) {
      ASSERT_TRUE(size >= 1 && size <= limit) << size;
      space += 1 << (limit - size);
    }
    EXPECT_EQ(space, 1 << limit);
  }
}

}  // namespace
}  // namespace hbulk
