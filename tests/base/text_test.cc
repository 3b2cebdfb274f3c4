#include "base/text.h"

#include "tests/support/testing.h"

namespace hbulk {
namespace {

TEST(Text, EscapesExactlyTheBytesThatHBaseDoes) {
  for (int byte = 0; byte < 256; ++byte) {
    const bool plain = byte >= 0x20 && byte <= 0x7E && byte != '\\';
    const std::string raw(1, static_cast<char>(byte));
    for (size_t before = 0; before < 10; ++before) {
      const std::string lead(before, ']');
      EXPECT_EQ(Escape(lead + raw + "] "),
                lead + (plain ? raw : StrFormat("\\x{:02X}", byte)) + "] ");
    }
  }
}

TEST(Text, UnescapeReversesEscape) {
  Random random(1);
  for (int i = 0; i < 1000; ++i) {
    const std::string bytes = random.Awkward(20) + random.Text(3, "\\x4");
    EXPECT_EQ(Ok(Unescape(Escape(bytes))), bytes);
  }
}

TEST(Text, RefusesAStrayBackslash) {
  for (const char* text : {"\\", "a\\n", "\\x4", "\\xG0", "\\x-1"}) {
    EXPECT_THAT(ErrorOf(Unescape(text)), HasSubstr("\\x5C")) << text;
  }
}

TEST(Text, KeepsControlSequencesOffTheTerminal) {
  EXPECT_EQ(Printable("é\x1B[2J\n\xC2\x9B"), "é\\x1B[2J\n\\xC2\\x9B");
}

TEST(Text, ReadsSizesAsPeopleWriteThem) {
  EXPECT_EQ(Ok(ParseSize("4096")), 4096);
  EXPECT_EQ(Ok(ParseSize("64k")), 65536);
  EXPECT_EQ(Ok(ParseSize("1.5 GiB")), 1610612736);
  EXPECT_EQ(Ok(ParseSize("2MB")), 2097152);
  for (const char* text : {"", "M", "-1", "1X", "1e3", "nan", "99999999999T"}) {
    EXPECT_FALSE(ParseSize(text).ok()) << text;
  }
}

TEST(Text, FormatsFigures) {
  EXPECT_EQ(FormatSize(1023), "1023 B");
  EXPECT_EQ(FormatSize(1572864), "1.5 MiB");
  EXPECT_EQ(FormatCount(1234567), "1,234,567");
  EXPECT_EQ(CountOf(1, "file") + CountOf(2, "file"), "1 file2 files");
}

}  // namespace
}  // namespace hbulk
