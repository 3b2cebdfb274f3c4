#include "records/text/separators.h"

#include <hwy/targets.h>

#include "tests/support/testing.h"

namespace hbulk {
namespace {

// Mostly well-quoted, so that the vector code does not just hand over to the plain code.
std::string RandomCsv(Random& random) {
  std::string text;
  for (size_t fields = random.Below(60); fields > 0; --fields) {
    if (random.OneIn(3)) {
      text +=
          "\"" + random.Text(random.Below(90), "ab,\n\r") + (random.OneIn(4) ? "\"\"x\"" : "\"");
    } else {
      text += random.Text(random.Below(9), random.OneIn(50) ? "a\"" : "ab");
    }
    text += random.OneIn(6) ? "\r\n" : random.Text(1, ",,,\n\r");
  }
  return text.substr(0, random.OneIn(2) ? random.Below(text.size() + 1) : text.size());
}

TEST(Separators, EveryInstructionSetAgreesWithThePlainCode) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    hwy::GetChosenTarget().Update(target);
    Random random(1);
    for (int round = 0; round < 500; ++round) {
      const Dialect dialect{",", round % 5 == 0 ? std::nullopt : std::optional('"')};
      Buffer text;
      text.Assign(RandomCsv(random));
      std::fill_n(text.end(), kPadding, ',');
      Array<Marks> fast;
      Array<Marks> plain;
      MarkSeparators(dialect, text.view(), fast, round % 2 == 0);
      MarkSeparatorsPlainly(dialect, text.view(), plain, round % 2 == 0);
      ASSERT_TRUE(std::ranges::equal(fast, plain))
          << hwy::TargetName(target) << ": " << text.view();

      std::vector<uint32_t> field_ends;
      for (uint32_t at = 0; at < text.size(); ++at) {
        if ((plain[at / 64].field_ends >> (at % 64) & 1) != 0) field_ends.push_back(at);
      }
      SeparatorLists lists;
      ListSeparators(fast, lists);
      ASSERT_TRUE(std::ranges::equal(lists.field_ends, field_ends));
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace hbulk
