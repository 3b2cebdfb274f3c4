#include "sort/even_splits.h"

#include "tests/support/testing.h"

namespace hbulk {
namespace {

using enum SplitAlgorithm;

TEST(EvenSplits, DividesTheDefaultRanges) {
  EXPECT_THAT(Ok(EvenSplits(kHex, 4, {}, {})), ElementsAre("40000000", "80000000", "c0000000"));
  EXPECT_THAT(Ok(EvenSplits(kDecimal, 3, {}, {})), ElementsAre("33333333", "66666666"));
  EXPECT_THAT(Ok(EvenSplits(kUniform, 3, {}, {})),
              ElementsAre(std::string(8, '\x55'), std::string(8, '\xAA')));
}

TEST(EvenSplits, LengthensBinaryKeysButNotTextOnes) {
  EXPECT_THAT(Ok(EvenSplits(kUniform, 4, "a", "b")), ElementsAre("a\x40", "a\x80", "a\xC0"));
  EXPECT_THAT(ErrorOf(EvenSplits(kDecimal, 4, "1", "2")), HasSubstr("fewer keys"));
}

TEST(EvenSplits, RefusesABadRange) {
  EXPECT_THAT(ErrorOf(EvenSplits(kDecimal, 2, "9", "5")), HasSubstr("must be below"));
  EXPECT_THAT(ErrorOf(EvenSplits(kDecimal, 2, "0", "ff")), HasSubstr("base 10"));
}

}  // namespace
}  // namespace hbulk
