#include "hbulk/store/output_directory.h"

#include <filesystem>

#include "support/testing.h"

namespace hbulk {
namespace {

class OutputDirectoryTest : public testing::Test {
 protected:
  auto Prepare(bool overwrite = false, std::span<const FileStatus> inputs = {}) {
    return OutputDirectory::Prepare(dir_ / "out/", overwrite, inputs);
  }

  TempDir dir_;
};

TEST_F(OutputDirectoryTest, AppearsOnlyOnCommit) {
  Ok(Prepare());
  EXPECT_THAT(dir_.Names(), IsEmpty());
  Ok(Ok(Prepare())->Commit({}, {}));
  EXPECT_THAT(dir_.Names(), ElementsAre("out"));
}

TEST_F(OutputDirectoryTest, APrivateDirectoryStaysPrivate) {
  namespace fs = std::filesystem;
  fs::create_directory(dir_ / "out");
  fs::permissions(dir_ / "out", fs::perms::owner_all);
  Ok(Ok(Prepare())->Commit({}, {}));
  EXPECT_EQ(fs::status(dir_ / "out").permissions(), fs::perms::owner_all);
}

TEST_F(OutputDirectoryTest, KeepsASecondJobOut) {
  const auto first = Ok(Prepare());
  EXPECT_THAT(ErrorOf(Prepare()), HasSubstr("another hbulk job"));
  Ok(first->Commit({}, {}));
}

TEST_F(OutputDirectoryTest, ClearsWhatAKilledJobLeft) {
  dir_.Write(".out.hbulk-tmp/new/d/_0", "half a file");
  Ok(Ok(Prepare())->Commit({}, {}));
  EXPECT_THAT(dir_.Names(), ElementsAre("out"));
  EXPECT_FALSE(LocalFiles().Stat(dir_ / "out/d").ok());
}

TEST_F(OutputDirectoryTest, OverwritesOnlyItsOwnOutput) {
  Ok(Ok(Prepare())->Commit({}, {}));
  EXPECT_THAT(ErrorOf(Prepare()), HasSubstr("--overwrite"));
  const FileStatus input{dir_ / "out/_manifest.json"};
  EXPECT_THAT(ErrorOf(Prepare(true, {&input, 1})), HasSubstr("would remove the input"));
  const auto output = Ok(Prepare(true));
  dir_.Write("out/notes.txt", "mine");
  EXPECT_THAT(ErrorOf(output->Commit({}, {})), HasSubstr("notes.txt"));
  EXPECT_EQ(ReadAll(dir_ / "out/notes.txt"), "mine");
}

}  // namespace
}  // namespace hbulk
