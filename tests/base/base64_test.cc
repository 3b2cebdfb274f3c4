#include "base/base64.h"

#include "tests/support/testing.h"

namespace hbulk {
namespace {

std::optional<std::string> Decoded(std::string_view text) {
  Buffer bytes;
  return AppendFromBase64(text, bytes) ? std::optional(std::string(bytes.view())) : std::nullopt;
}

TEST(Base64, GoesBothWaysWithEachLengthOfPadding) {
  for (const auto& [bytes, text] :
       std::map<std::string, std::string>{{"", ""},
                                          {"f", "Zg=="},
                                          {"fo", "Zm8="},
                                          {"foo", "Zm9v"},
                                          {"\xFB\xFF\xBF\xFF", "+/+//w=="}}) {
    Buffer encoded;
    AppendBase64(bytes, encoded);
    EXPECT_EQ(encoded.view(), text);
    EXPECT_EQ(Decoded(text), bytes);
    EXPECT_EQ(Decoded(text.substr(0, text.find('='))), bytes);
  }
}

TEST(Base64, RefusesOtherText) {
  for (const char* text : {"Z", "Zm9vZ", "Z=g=", "Zg===", "Zm 8", "Zm-_", "Zm\xC3\xA9", "Zm[@"}) {
    EXPECT_EQ(Decoded(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace hbulk
