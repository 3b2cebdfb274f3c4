#include "base/local_file.h"

#include <filesystem>

#include "base/random_name.h"
#include "tests/support/testing.h"

namespace hbulk {
namespace {

// A name that existed for a moment would stay for ever after a kill in that moment.
TEST(LocalFile, NeverGivesATemporaryFileAName) {
  // Unlike some file systems of containers, shared memory always has unnamed files.
  const std::string directory = "/dev/shm/" + RandomName();
  Ok(CreateDirectories(directory));
  const std::filesystem::file_time_type long_ago =
      std::filesystem::last_write_time(directory) - std::chrono::hours(1);
  std::filesystem::last_write_time(directory, long_ago);
  EXPECT_EQ(ErrorOf(Ok(LocalFile::CreateTemporary(directory)).WriteAt(0, "bytes")), "(no error)");
  EXPECT_EQ(std::filesystem::last_write_time(directory), long_ago);
  Ok(RemoveTree(directory));
}

}  // namespace
}  // namespace hbulk
