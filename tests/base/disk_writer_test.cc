#include "base/disk_writer.h"

#include <atomic>

#include "tests/support/testing.h"

namespace hbulk {
namespace {

TEST(DiskWriter, WritesFilesOfEverySizeAroundItsBuffers) {
  const TempDir dir;
  Random random(1);
  const std::string bytes = random.Text(1 << 20, "0123456789");
  const std::vector<size_t> sizes = {0, 1, 4096, 65535, 65536, 65537, 131072, 1000001};
  DiskWriter disk(0, 1);
  std::atomic<size_t> synced{0};
  for (const size_t size : sizes) {
    const auto file = Ok(disk.Create(dir / std::to_string(size)));
    for (size_t at = 0; at < size; at += 9973)
      Ok(file->Write(bytes.substr(at, std::min<size_t>(9973, size - at))));
    Ok(file->Close([&] {
      ++synced;
      return Status();
    }));
  }
  Ok(disk.Drain());
  EXPECT_EQ(synced, sizes.size());
  for (const size_t size : sizes)
    EXPECT_TRUE(ReadAll(dir / std::to_string(size)) == bytes.substr(0, size)) << size;
}

TEST(DiskWriter, ReportsWhatFailedInTheBackground) {
  const TempDir dir;
  DiskWriter disk(0, 1);
  Ok(Ok(disk.Create(dir / "a"))->Close([] { return IoError("late"); }));
  EXPECT_EQ(ErrorOf(disk.Drain()), "late");
}

TEST(DiskWriter, NeverReplacesAFile) {
  const TempDir dir;
  EXPECT_THAT(ErrorOf(DiskWriter(0, 1).Create(dir.Write("a", "x"))), HasSubstr("exists"));
}

}  // namespace
}  // namespace hbulk
