#include "base/byte_reader.h"

#include "base/buffer.h"
#include "tests/support/testing.h"

namespace hbulk {
namespace {

TEST(ByteReader, ReadsBackVariableLengthIntegers) {
  for (const uint64_t value : {0UL, 127UL, 128UL, 65536UL, 1UL << 62}) {
    Buffer bytes;
    bytes.AppendVarint(value);
    bytes.AppendVlong(value);
    ByteReader in(bytes.view());
    EXPECT_EQ(in.Varint(), value);
    EXPECT_EQ(in.Vlong(), value);
    EXPECT_TRUE(in.ok() && in.done());
  }
}

TEST(ByteReader, AgreesWithHadoopOnVlongs) { EXPECT_EQ(ByteReader("\x8F\x80").Vlong(), 128); }

TEST(ByteReader, StaysFailedAfterReadingPastTheEnd) {
  ByteReader in("abc");
  EXPECT_EQ(in.Big<uint32_t>(), 0);
  EXPECT_EQ(in.Bytes(1), "");
  EXPECT_FALSE(in.ok());
}

}  // namespace
}  // namespace hbulk
