#include "io/read_ahead_file.h"

#include <atomic>
#include "base/errors.h"
#include "tests/support/testing.h"

namespace hbulk {
namespace {

TEST(ReadAheadFile, GivesTheRightBytesInFewFetches) {
  Random random(1);
  const std::string bytes = random.Text(3 << 20, "abcdefgh");
  int fetches = 0;
  const ReadAheadFile file("f", bytes.size(),
                           [&](uint64_t offset, size_t size) -> Result<std::string> {
                             ++fetches;
                             return bytes.substr(offset, size);
                           });
  const auto expect_at = [&](size_t offset, size_t size) {
    std::string part(std::min(size, bytes.size() - offset), 0);
    Ok(file.ReadAt(offset, part));
    EXPECT_TRUE(part == bytes.substr(offset, size)) << offset;
  };
  for (size_t offset = 0; offset < bytes.size(); offset += 10000) expect_at(offset, 10000);
  EXPECT_LT(fetches, 12);
  for (int i = 0; i < 50; ++i) expect_at(random.Below(bytes.size()), random.Below(300000));
  std::string past(2, 0);
  EXPECT_FALSE(file.ReadAt(bytes.size() - 1, past).ok());
}

TEST(ReadAheadFile, AnAllowanceMakesItsFetchesLargeAndAFailedOneIsRepeated) {
  const std::string bytes = Random(2).Text(20 << 20, "abcdefgh");
  std::atomic<int> fetches = 0;
  std::atomic<size_t> largest = 0;
  const ReadAheadFile file("f", bytes.size(),
                           [&](uint64_t offset, size_t size) -> Result<std::string> {
                             if (++fetches == 3)
                               return IoError("the first fetch in the background fails");
                             largest = std::max<size_t>(largest, size);
                             return bytes.substr(offset, size);
                           });
  file.AllowReadAhead(18 << 20);
  std::string all(bytes.size(), 0);
  for (size_t offset = 0; offset < all.size(); offset += 1 << 16)
    Ok(file.ReadAt(offset, std::span(all).subspan(offset, 1 << 16)));
  EXPECT_TRUE(all == bytes);
  EXPECT_EQ(largest, 6U << 20);
  EXPECT_EQ(fetches, 6);
}

}  // namespace
}  // namespace hbulk
