#include "io/scratch_directory.h"

#include "tests/support/testing.h"

namespace hbulk {
namespace {

TEST(ScratchDirectory, ClearsWhatKilledJobsLeftButNotWhatLiveOnesUse) {
  const TempDir dir;
  Ok(CreateDirectories(dir / ".hbulk-scratch-killed"));
  dir.Write(".hbulk-scratch-killed/lock", "");
  std::vector<std::string> cleared;
  {
    const auto note = [&](const std::string& path) { cleared.push_back(path); };
    const ScratchDirectory first = Ok(ScratchDirectory::Create(dir.path(), note));
    const ScratchDirectory second = Ok(ScratchDirectory::Create(dir.path(), note));
    EXPECT_EQ(dir.Names().size(), 2);
    EXPECT_EQ(Ok(LocalFiles().Stat(first.path())).mode, 0700);
  }
  EXPECT_THAT(cleared, ElementsAre(dir / ".hbulk-scratch-killed"));
  EXPECT_THAT(dir.Names(), IsEmpty());
}

}  // namespace
}  // namespace hbulk
