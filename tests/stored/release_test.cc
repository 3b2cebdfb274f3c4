// What release 0.1.0 wrote must stay readable. `output` is a build of two rows in two regions.
// `journal` is of a `load --move` of that output, killed while the second region's call was open.
#include "hbulk/hbulk.h"
#include "loader/journal.h"
#include "tests/support/cells.h"
#include "tests/support/testing.h"

namespace hbulk {
namespace {

TEST(FirstRelease, ItsOutputMatchesItsManifest) {
  const VerifySummary summary = Ok(Verify({.paths = {HBULK_TESTS "/stored/output"}}));
  EXPECT_THAT(summary.faults, IsEmpty());
  EXPECT_EQ(summary.manifests, 1);
  EXPECT_EQ(summary.files, 4);
}

TEST(FirstRelease, ItsOutputGivesItsCells) {
  EXPECT_EQ(ScanText({.paths = {HBULK_TESTS "/stored/output"}}),
            "ann\td\tname\t1700000000000\tPut\tAnn\n"
            "ann\te\tcity\t1700000000000\tPut\tOslo\n"
            "zoe\td\tname\t1700000000000\tPut\tZo\\xC3\\xAB\n"
            "zoe\te\tcity\t1700000000000\tPut\tLima\n");
}

TEST(FirstRelease, ItsHalfFinishedJournalTellsWhatIsLeft) {
  const auto journal = Ok(Journal::Peek(HBULK_TESTS "/stored/journal"));
  const TableIdentity table{.cluster = "a8a6d53f-45e7-44a2-8be5-963cec27d27c",
                            .table = "t0",
                            .changed_at = 1799183581862,
                            .region_ids = {1799183580268}};
  ASSERT_TRUE(journal->ResumeLast(table.cluster, table.table));
  const Journal::Job& job = journal->job();
  EXPECT_TRUE(job.identity.Matches(table));
  EXPECT_FALSE(job.done);
  EXPECT_TRUE(job.moves);
  EXPECT_EQ(job.sources.size(), 4);
  ASSERT_EQ(job.loaded.size(), 1);
  EXPECT_EQ(job.loaded[0].to, "m");
  ASSERT_EQ(job.open_calls.size(), 1);
  EXPECT_EQ(job.open_calls.at(2).rows.from, "m");
}

}  // namespace
}  // namespace hbulk
