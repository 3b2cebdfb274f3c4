#include "store/write/output_directory.h"

#include <filesystem>

#include "base/faults.h"
#include "tests/support/testing.h"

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
  auto output = Ok(Prepare());
  EXPECT_THAT(dir_.Names(), ElementsAre(".out.hbulk-tmp"));
  Ok(output->Commit({}, {}, {}));
  output.reset();
  EXPECT_THAT(dir_.Names(), ElementsAre("out"));
}

TEST_F(OutputDirectoryTest, APrivateDirectoryStaysPrivate) {
  namespace fs = std::filesystem;
  fs::create_directory(dir_ / "out");
  fs::permissions(dir_ / "out", fs::perms::owner_all);
  Ok(Ok(Prepare())->Commit({}, {}, {}));
  EXPECT_EQ(fs::status(dir_ / "out").permissions(), fs::perms::owner_all);
}

TEST_F(OutputDirectoryTest, KeepsASecondJobOut) {
  const auto first = Ok(Prepare());
  EXPECT_THAT(ErrorOf(Prepare()), HasSubstr("another hbulk job"));
  Ok(first->Commit({}, {}, {}));
}

TEST_F(OutputDirectoryTest, ClearsWhatAKilledJobLeft) {
  dir_.Write(".out.hbulk-tmp/new/d/_0", "half a file");
  Ok(Ok(Prepare())->Commit({}, {}, {}));
  EXPECT_THAT(dir_.Names(), ElementsAre("out"));
  EXPECT_FALSE(LocalFiles().Stat(dir_ / "out/d").ok());
}

TEST_F(OutputDirectoryTest, OverwritesOnlyItsOwnOutput) {
  Ok(Ok(Prepare())->Commit({}, {}, {}));
  EXPECT_THAT(ErrorOf(Prepare()), HasSubstr("--overwrite"));
  const FileStatus input{dir_ / "out/_manifest.json"};
  EXPECT_THAT(ErrorOf(Prepare(true, {&input, 1})), HasSubstr("would remove the input"));
  const auto output = Ok(Prepare(true));
  dir_.Write("out/notes.txt", "mine");
  EXPECT_THAT(ErrorOf(output->Commit({}, {}, {})), HasSubstr("notes.txt"));
  EXPECT_EQ(ReadAll(dir_ / "out/notes.txt"), "mine");
}

// As on NFS, where replacing takes two renames.
class OutputWithoutExchange : public OutputDirectoryTest {
 protected:
  OutputWithoutExchange() {
    Ok(Ok(Prepare())->Commit({}, std::vector<std::string>{"earlier"}, {}));
  }

  // Renames fail from the `first` to the `last`, counted from 1.
  Status Replace(int first, int last) {
    static std::array<int, 3> renames;
    renames = {0, first, last};
    const auto output = Ok(Prepare(true));
    const Manifest manifest{
        .files = {
            {.family = "d", .hash = std::string(32, '0'), .first_row = "a", .last_row = "a"}}};
    dir_.Write(".out.hbulk-tmp/new/" + manifest.files[0].path(), "");
    fault_hook = [](std::string_view action) {
      if (action != "rename") return action == "exchange" ? EINVAL : 0;
      ++renames[0];
      return renames[0] >= renames[1] && renames[0] <= renames[2] ? EIO : 0;
    };
    return output->Commit(manifest, std::vector<std::string>{"later"}, {});
  }

  void TearDown() override { fault_hook = nullptr; }
  std::string Splits() { return ReadAll(dir_ / StrFormat("out/{}", Manifest::kSplitsFileName)); }
};

TEST_F(OutputWithoutExchange, IsReplaced) {
  Ok(Replace(0, 0));
  EXPECT_EQ(Splits(), "later\n");
  EXPECT_THAT(dir_.Names(), ElementsAre("out"));
}

TEST_F(OutputWithoutExchange, StaysIfEitherRenameFails) {
  for (const int rename : {1, 2}) {
    EXPECT_THAT(ErrorOf(Replace(rename, rename)), HasSubstr("cannot rename"));
    EXPECT_EQ(Splits(), "earlier\n");
    EXPECT_THAT(dir_.Names(), ElementsAre("out"));
  }
}

TEST_F(OutputWithoutExchange, IsPutBackByTheNextJobIfOneEndsBetweenTheRenames) {
  EXPECT_THAT(ErrorOf(Replace(2, 3)), HasSubstr("cannot rename"));
  EXPECT_THAT(dir_.Names(), ElementsAre(".out.hbulk-tmp"));
  EXPECT_THAT(ErrorOf(Prepare()), HasSubstr("--overwrite"));
  EXPECT_EQ(Splits(), "earlier\n");
  EXPECT_THAT(dir_.Names(), ElementsAre("out"));
}

}  // namespace
}  // namespace hbulk
