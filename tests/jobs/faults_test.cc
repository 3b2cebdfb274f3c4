#include "tests/support/faults.h"

#include <mutex>
#include "base/local_file.h"
#include "hbulk/build.h"
#include "hbulk/compact.h"
#include "io/file_system.h"
#include "tests/support/cells.h"

namespace hbulk {
namespace {

class FileFaults : public testing::Test {
 protected:
  FileFaults() {
    std::string text;
    for (int i = 0; i < 300; ++i)
      text += StrFormat("k{}\tvalue {}\t{}\n", i * 7 % 300, i, std::string(30, 'x'));
    build_.input = {.paths = {dir_.Write("in.tsv", text)}, .mapping = {.columns = ":key,a:x,b:y"}};
    build_.policy.timestamp = 7;
    build_.output = {
        .directory = dir_ / "first", .regions = {.count = 2}, .resources = {32 << 20, 2}};
    Ok(Build(build_));
    cells_ = ScanText({.paths = {dir_ / "first"}});
    build_.output.directory = dir_ / "out";
  }

  // Only the last sync comes after the rename that commits.
  void ExpectWholeOrAbsent(const Status& status) {
    const bool committed = LocalFiles().Stat(dir_ / "out").ok();
    if (!status.ok()) {
      EXPECT_THAT(ErrorOf(status), HasSubstr(committed ? "cannot sync" : "No space left"));
    }
    if (status.ok() || committed) {
      EXPECT_EQ(ScanText({.paths = {dir_ / "out"}}), cells_);
    }
    Ok(RemoveTree(dir_ / "out"));
    EXPECT_THAT(dir_.Names(), ElementsAre("first", "in.tsv"));
  }

  TempDir dir_;
  BuildOptions build_;
  std::string cells_;
};

TEST_F(FileFaults, LeaveABuildWholeOrAbsent) {
  FailEachFileCall([&] { return Build(build_).status(); },
                   [&](const Status& status) { ExpectWholeOrAbsent(status); });
}

TEST_F(FileFaults, LeaveACompactionWholeOrAbsent) {
  const CompactOptions options{.paths = {dir_ / "first", dir_ / "first"}, .output = build_.output};
  FailEachFileCall([&] { return Compact(options).status(); },
                   [&](const Status& status) { ExpectWholeOrAbsent(status); });
  EXPECT_EQ(ScanText({.paths = {dir_ / "first"}}), cells_);
}

TEST_F(FileFaults, LeaveTheOldOutputOrTheNewOneThatReplacesIt) {
  build_.policy.timestamp = 8;
  Ok(Build(build_));
  const std::string newer = ScanText({.paths = {dir_ / "out"}});
  build_.output.overwrite = true;
  const auto restore = [&] {
    BuildOptions older = build_;
    older.policy.timestamp = 7;
    Ok(Build(older));
  };
  restore();
  FailEachFileCall([&] { return Build(build_).status(); },
                   [&](const Status& status) {
                     const std::string found = ScanText({.paths = {dir_ / "out"}});
                     EXPECT_TRUE(found == newer || (found == cells_ && !status.ok()));
                     if (found != cells_) restore();
                   });
}

TEST_F(FileFaults, EverythingIsSyncedBeforeTheRenameThatCommits) {
  static std::mutex mutex;
  static std::string calls;
  fault_hook = [](std::string_view action) {
    const std::lock_guard lock(mutex);
    if (action == "sync" || action == "rename") calls += action[0];
    return 0;
  };
  const Result<BuildSummary> summary = Build(build_);
  fault_hook = nullptr;
  // Each file is synced and named. The manifest, the splits, two families' directories and the top
  // one must all be synced before the rename that commits, and the parent directory after it.
  const size_t files = Ok(summary).files.size();
  EXPECT_EQ(std::ranges::count(calls.substr(0, 2 * files), 's'), files);
  EXPECT_THAT(calls.substr(2 * files), testing::MatchesRegex("s{5,}rs+"));
}

TEST_F(FileFaults, AnInputThatChangesWhileItIsReadIsRefused) {
  std::string text;
  for (int i = 0; i < 40000; ++i) text += StrFormat("k{}\tone\ttwo\n", i);
  dir_.Write("in.tsv", text);
  build_.output.progress = [&](const Progress&) {
    dir_.Write("in.tsv", text + "late\tone\ttwo\n");
  };
  EXPECT_THAT(ErrorOf(Build(build_)), HasSubstr("in.tsv changed while it was being read"));
  EXPECT_THAT(dir_.Names(), ElementsAre("first", "in.tsv"));
}

}  // namespace
}  // namespace hbulk
