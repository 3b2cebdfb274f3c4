#include "hfile/matches/match_finder.h"

#include <hwy/targets.h>

#include "base/format.h"
#include "hfile/codec.h"
#include "tests/support/cells.h"

namespace hbulk {
namespace {

constexpr std::array kEfforts = {Effort::kKeys, Effort::kGaps, Effort::kValues};
constexpr std::array kEncodings = {Encoding::kNone, Encoding::kRowIndexV1, Encoding::kPrefix,
                                   Encoding::kDiff, Encoding::kFastDiff};

// Rows with a shape of their own for each seed: short and long keys, few and many columns, and
// values that are random, repeated or empty. Some blocks pass 64 KiB, and some a chunk's size.
PlainCells RandomBlock(Random& random, CellLayout layout) {
  const auto one_of = [&](std::initializer_list<size_t> sizes) {
    return sizes.begin()[random.Below(sizes.size())];
  };
  const std::string prefix = random.Text(one_of({0, 0, 3, 29, 70, 1500}), "ab/");
  const std::string_view alphabet =
      random.OneIn(3) ? std::string_view("\0\1", 2) : "0123456789abcdef";
  const size_t longest = one_of({1, 4, 12, 12, 70, 300, 70000});
  std::vector<std::string> qualifiers(one_of({1, 3, 9, 200}));
  for (std::string& name : qualifiers) name = random.Text(random.Below(one_of({3, 12, 90})), "xyz");
  std::vector<std::string> values(one_of({1, 6, 300}));
  for (std::string& value : values) value = random.Text(random.Below(longest + 1), alphabet);
  const size_t bytes = one_of({1, 100, 300, 5000, 5000, 66000, 66000, 140000, 450000});
  const bool own_timestamps = random.OneIn(3);

  PlainCells cells;
  for (size_t number = 0; cells.byte_size() < bytes; ++number) {
    const std::string row = StrFormat("{}{:06}", prefix, number);
    const auto timestamp =
        static_cast<int64_t>(1700000000000 + (own_timestamps ? random.Below(1 << 30) : 0));
    for (size_t i = 0; i < qualifiers.size() && cells.byte_size() < bytes; ++i) {
      if (random.OneIn(8)) continue;
      const std::string value =
          values[random.Below(values.size())] + random.Text(random.Below(3), alphabet);
      cells.Add({row, "f", qualifiers[i], timestamp, CellType::kPut, value,
                 layout.tags && random.OneIn(2) ? "tags" : "", random.Below(300)},
                layout);
    }
  }
  return cells;
}

class MatchFinderTest : public testing::Test {
 protected:
  EncodedCells Block(uint64_t seed) {
    Random random(seed);
    const CellLayout layout{random.OneIn(4), random.OneIn(4)};
    cells_ = RandomBlock(random, layout);
    return encoder_.Encode(kEncodings[seed % kEncodings.size()], layout, cells_.span(), encoded_);
  }

  PlainCells cells_;
  CellEncoder encoder_;
  Buffer encoded_;
  MatchFinder finder_;
};

TEST_F(MatchFinderTest, KeepsItsPromisesInAnyPartOfABlock) {
  size_t found = 0;
  for (uint64_t seed = 0; seed < 150; ++seed) {
    const EncodedCells block = Block(seed);
    Random random(seed);
    std::string_view text = block.payload;
    if (random.OneIn(2)) text = text.substr(random.Below(text.size()), random.Below(text.size()));
    const MatchFinder::Options options{kEfforts[seed % 3], random.OneIn(2) ? 32768U : 65536U};
    size_t done = 0;
    for (const Match match : finder_.Find(block, text, options)) {
      ASSERT_TRUE(match.start >= done && match.size >= Match::kMinSize &&
                  match.end() + Match::kLastLiterals <= text.size() && match.distance > 0 &&
                  match.distance <= std::min(match.start, options.window) &&
                  text.substr(match.start, match.size) ==
                      text.substr(match.start - match.distance, match.size))
          << "seed " << seed << " at " << match.start;
      done = match.end();
      ++found;
    }
  }
  EXPECT_GT(found, 10000);
}

TEST_F(MatchFinderTest, EachCodecsOwnLibraryReadsWhatIsWritten) {
  Codec codec;
  Buffer stored;
  Buffer raw;
  for (uint64_t seed = 1000; seed < 1300; ++seed) {
    const EncodedCells block = Block(seed);
    for (const Compression compression :
         {Compression::kSnappy, Compression::kLz4, Compression::kGzip}) {
      if (!Codec::CanGuide(compression, block.payload.size())) continue;
      codec.CompressGuided(compression, block, kEfforts[seed % 3], stored);
      Ok(codec.Decompress(compression, stored.view(), block.payload.size(), raw));
      ASSERT_TRUE(raw.view() == block.payload) << "seed " << seed;
    }
  }
}

TEST_F(MatchFinderTest, GivesTheSameBytesOnEveryProcessorWhateverFollowsTheBlock) {
  std::map<uint64_t, std::string> expected;
  Codec codec;
  Buffer stored;
  char filler = 0;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    hwy::GetChosenTarget().Update(target);
    for (uint64_t seed = 2000; seed < 2045; ++seed) {
      const EncodedCells block = Block(seed);
      std::fill_n(const_cast<char*>(block.payload.end()), kPadding, filler);
      const std::string bytes(
          codec.CompressGuided(seed % 2 == 0 ? Compression::kSnappy : Compression::kLz4, block,
                               kEfforts[seed % 3], stored));
      ASSERT_TRUE(expected.try_emplace(seed, bytes).first->second == bytes)
          << hwy::TargetName(target) << ", seed " << seed;
    }
    ++filler;
  }
  hwy::SetSupportedTargetsForTest(0);
  hwy::GetChosenTarget().DeInit();
}

}  // namespace
}  // namespace hbulk
