#include "records/value/exact_text.h"

#include "tests/support/testing.h"

namespace hbulk {
namespace {

std::string Exact(const auto& put, auto... args) {
  std::string text(kMaxExactText, ' ');
  text.resize(put(text.data(), args...) - text.data());
  return text;
}

TEST(ExactText, PrintsDecimalsOfAnyWidthWithTheirScale) {
  EXPECT_EQ(Exact(PutDecimal, -5, 3), "-0.005");
  EXPECT_EQ(Exact(PutDecimal, 1200, 2), "12.00");
  EXPECT_EQ(Exact(PutDecimal, 0, 0), "0");
  const __int128 wide = __int128{1'000'000'000'000'000'000} * 10'000'000'000'000'000'000U + 7;
  EXPECT_EQ(Exact(PutDecimal, wide, 38), "0.10000000000000000000000000000000000007");
}

TEST(ExactText, PrintsDatesInBothCalendars) {
  using enum Calendar;
  EXPECT_EQ(Exact(PutDate, -1, kGregorian), "1969-12-31");
  EXPECT_EQ(Exact(PutDate, 2932897, kGregorian), "+10000-01-01");
  EXPECT_EQ(Exact(PutDate, -719162, kGregorian), "0001-01-01");
  EXPECT_EQ(Exact(PutDate, -719164, kHybrid), "0001-01-01");
  EXPECT_EQ(Exact(PutDate, kFirstGregorianDay, kHybrid), "1582-10-15");
  EXPECT_EQ(Exact(PutDate, kFirstGregorianDay - 1, kHybrid), "1582-10-04");
}

TEST(ExactText, PrintsATimeWithoutNeedlessZeros) {
  EXPECT_EQ(Exact(PutTimeOfDay, 34200, 0), "09:30:00");
  EXPECT_EQ(Exact(PutTimeOfDay, 86399, 1200), "23:59:59.0000012");
}

}  // namespace
}  // namespace hbulk
