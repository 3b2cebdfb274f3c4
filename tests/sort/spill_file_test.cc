#include "sort/spill_file.h"

#include <fcntl.h>

#include <filesystem>

#include "io/file_system.h"
#include "sort/memory_run.h"
#include "sort/run_merge.h"
#include "tests/support/testing.h"

namespace hbulk {
namespace {

Status ReadBack(const SpillFile& file, const hbulk::Run& run) {
  HB_ASSIGN(const auto source, MergeRuns(file, {&run, 1}, kMiB));
  Slice slice;
  HB_TRY(source->Claim(slice).status());
  return source->Load(slice);
}

TEST(SpillFile, NoticesAChangedByteInAPageOrInTheIndex) {
  const TempDir dir;
  SpillFile file = Ok(SpillFile::Create(dir.path(), 100, false));
  RecordBuffer records;
  for (int i = 0; i < 50; ++i) records.Add(std::to_string(i), "payload", i, 1);
  MemoryRun memory = Ok(MemoryRun::Create(kMiB));
  memory.Fill(memory.Reserve(records), records);
  const auto run = Ok(file.Write(*Ok(memory.Deal(kMiB, 1)), 1));

  // The files have no names, so the only way to them is through this process's descriptors.
  int files = 0;
  for (const FileStatus& entry : Ok(LocalFiles().List("/proc/self/fd"))) {
    std::error_code ignored;
    if (!std::filesystem::read_symlink(entry.path.text(), ignored).string().starts_with(dir.path()))
      continue;
    ++files;
    const LocalFile spill = Ok(LocalFile::Open(entry.path, O_RDWR));
    const std::string sound = ReadAll(entry.path);
    for (size_t at = 0; at < sound.size(); ++at) {
      Ok(spill.WriteAt(at, std::string(1, static_cast<char>(~sound[at]))));
      ASSERT_THAT(ErrorOf(ReadBack(file, run)), HasSubstr("came back changed")) << at;
      Ok(spill.WriteAt(0, sound));
    }
  }
  EXPECT_EQ(files, 2);
  Ok(ReadBack(file, run));
}

}  // namespace
}  // namespace hbulk
