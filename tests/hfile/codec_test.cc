#include "hfile/codec.h"

#include "tests/support/testing.h"

namespace hbulk {
namespace {

using enum Compression;

class CodecTest : public testing::TestWithParam<Compression> {
 protected:
  Codec codec_;
  Buffer storage_;
  Buffer raw_;
};

TEST_P(CodecTest, RoundTripsAcrossChunkBoundaries) {
  Random random(1);
  for (const size_t size : {0, 1, 218422, 218423, 500000}) {
    for (const std::string_view alphabet : {"a", "abcdefghijklmnopqrstuvwxyz0123456789"}) {
      const std::string raw = random.Text(size, alphabet);
      Ok(codec_.Decompress(GetParam(), codec_.Compress(GetParam(), {}, raw, storage_), size, raw_));
      EXPECT_TRUE(raw_.view() == raw) << size;
    }
  }
}

TEST_P(CodecTest, RefusesAWrongSizeAndACutPayload) {
  const std::string raw(1000, 'x');
  const std::string_view stored = codec_.Compress(GetParam(), {}, raw, storage_);
  for (const size_t size : {999UL, 1001UL, 1UL << 40}) {
    EXPECT_FALSE(codec_.Decompress(GetParam(), stored, size, raw_).ok());
  }
  EXPECT_FALSE(codec_.Decompress(GetParam(), stored.substr(0, stored.size() - 1), 1000, raw_).ok());
}

INSTANTIATE_TEST_SUITE_P(All, CodecTest,
                         testing::Values(kNone, kGzip, kSnappy, kLz4, kZstd, kZstdHadoop));

TEST(Codec, TakesTheClosingZeroThatSomeHadoopReleasesWrite) {
  Codec codec;
  Buffer stored;
  Buffer raw;
  codec.Compress(kSnappy, {}, "hello", stored);
  stored.AppendBig<uint32_t>(0);
  Ok(codec.Decompress(kSnappy, stored.view(), 5, raw));
  EXPECT_EQ(raw.view(), "hello");
}

}  // namespace
}  // namespace hbulk
