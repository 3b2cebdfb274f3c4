#include "hfile/block_compressor.h"

#include "base/format.h"
#include "tests/support/testing.h"

namespace hbulk {
namespace {

class BlockCompressorTest : public testing::TestWithParam<Compression> {
 protected:
  static PlainCells Rows(const auto& value_of) {
    Random random(1);
    PlainCells cells;
    for (size_t row = 0; cells.byte_size() < 64 * kKiB; ++row) {
      for (const std::string_view column : {"amount", "customer", "due", "reference"})
        cells.Add({StrFormat("{:016}", row * 7919), "f", column, 1700000000000, CellType::kPut,
                   value_of(random)},
                  {});
    }
    return cells;
  }
  static PlainCells Codes() {
    return Rows(
        [](Random& random) { return random.Text(6, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"); });
  }
  static PlainCells Prose() {
    return Rows([](Random& random) {
      std::string text = random.Text(6, "0123456789");
      for (int i = 0; i < 60; ++i)
        text += std::array{" the", " quick", " brown", " foxes"}[random.Below(4)];
      return text;
    });
  }

  std::string Compress(const PlainCells& cells, CodecTrial* trial, std::optional<int> level = {}) {
    Buffer storage;
    const auto payload = compressor_.Compress({.compression = GetParam(), .level = level}, {},
                                              cells.span(), trial, storage);
    Buffer raw;
    Ok(Codec().Decompress(GetParam(), payload.stored, payload.raw_size, raw));
    EXPECT_TRUE(raw.view() == cells.span().bytes());
    return std::string(payload.stored);
  }

  BlockCompressor compressor_;
};

TEST_P(BlockCompressorTest, GuidesBlocksOfShortValuesAndKeepsThemSmall) {
  const PlainCells cells = Codes();
  CodecTrial trial(cells.span());
  const std::string guided = Compress(cells, &trial);
  const std::string by_library = Compress(cells, nullptr);
  EXPECT_TRUE(guided != by_library);
  EXPECT_LE(guided.size(), by_library.size() * 102 / 100);
}

TEST_P(BlockCompressorTest, LeavesProseToTheLibraryEvenAfterATrialOnOtherCells) {
  const PlainCells prose = Prose();
  for (const PlainCells& sample : {Prose(), Codes()}) {
    CodecTrial trial(sample.span());
    EXPECT_TRUE(Compress(prose, &trial) == Compress(prose, nullptr));
  }
}

TEST_P(BlockCompressorTest, LeavesAStatedLevelToTheLibrary) {
  const PlainCells cells = Codes();
  CodecTrial trial(cells.span());
  EXPECT_TRUE(Compress(cells, &trial, 1) == Compress(cells, nullptr, 1));
}

INSTANTIATE_TEST_SUITE_P(Guided, BlockCompressorTest,
                         testing::Values(Compression::kSnappy, Compression::kLz4,
                                         Compression::kGzip));

}  // namespace
}  // namespace hbulk
