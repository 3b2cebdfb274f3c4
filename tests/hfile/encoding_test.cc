#include "hfile/encoding.h"

#include "tests/support/cells.h"

namespace hbulk {
namespace {

class EncodingTest : public testing::TestWithParam<Encoding> {
 protected:
  std::string Encode(const std::vector<TestCell>& cells, CellLayout layout) {
    plain_.Clear();
    for (const TestCell& cell : cells) plain_.Add(cell.view(), layout);
    Buffer storage;
    return std::string(CellEncoder().Encode(GetParam(), layout, plain_.span(), storage).payload);
  }

  Status Decode(std::string_view bytes, CellLayout layout) {
    Buffer payload;
    payload.Assign(bytes);
    return DecodeCells({GetParam(), layout}, payload, decoded_);
  }

  PlainCells plain_;
  PlainCells decoded_;
};

TEST_P(EncodingTest, DecodesWhatItEncoded) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const CellLayout layout{seed % 2 == 0, seed % 4 < 2};
    Ok(Decode(Encode(RandomCells(random, 1 + seed * 5, layout), layout), layout));
    EXPECT_EQ(decoded_.span().bytes(), plain_.span().bytes()) << seed;
    EXPECT_EQ(decoded_.size(), plain_.size());
  }
}

// Checksums keep such damage from the decoders, but whoever makes a file can compute checksums.
TEST_P(EncodingTest, DamageYieldsAnErrorOrWellFormedCells) {
  Random random(1);
  const CellLayout layout{true, true};
  const std::string sound = Encode(RandomCells(random, 20, layout), layout);
  size_t refused = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string damaged =
        sound.substr(0, random.OneIn(4) ? 1 + random.Below(sound.size()) : sound.size());
    for (size_t left = 1 + random.Below(3); left > 0; --left) {
      damaged[random.Below(damaged.size())] =
          static_cast<char>(random.OneIn(2) ? random.Below(256) : 0xFF);
    }
    refused += Decode(damaged, layout).ok() ? 0 : 1;
    for (size_t i = 0; i < decoded_.size(); ++i) {
      const PlainCell cell = decoded_.span()[i];
      ASSERT_TRUE(Key::IsWellFormed(cell.key().bytes()));
      ASSERT_LE(cell.value().end(), cell.bytes().end());
    }
  }
  EXPECT_GT(refused, 1000);
}

INSTANTIATE_TEST_SUITE_P(All, EncodingTest,
                         testing::Values(Encoding::kNone, Encoding::kPrefix, Encoding::kDiff,
                                         Encoding::kFastDiff, Encoding::kRowIndexV1));

}  // namespace
}  // namespace hbulk
