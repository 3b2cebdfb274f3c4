#include "loader/journal.h"

#include "tests/support/faults.h"

namespace hbulk {
namespace {

bool Resumes(Journal& journal, const TableIdentity& table) {
  return journal.ResumeLast(table.cluster, table.table) && journal.job().identity.Matches(table);
}

class JournalTest : public testing::Test {
 protected:
  Status RecordOneRegion() const {
    HB_ASSIGN(const std::unique_ptr<Journal> journal, Journal::Open(path_));
    HB_TRY(journal->Begin(table_, {&file_, 1}));
    HB_TRY(journal->RecordCall(
        {1, rows_, "hdfs://nn/token", {{file_, "hdfs://nn/a", "hdfs://nn/b"}}}));
    HB_TRY(journal->Sync());
    HB_TRY(journal->RecordOutcome(1, {&rows_, 1}));
    return journal->Sync();
  }

  TempDir dir_;
  std::string path_ = dir_ / "journal";
  TableIdentity table_{"cluster", "t", 5, {1, 2}};
  LoadFile file_{"d/1", "d", {"a\0\xFF", 3}, "m", 9, 0644, "print"};
  RowRange rows_{"", "", "n\x80"};
};

TEST_F(JournalTest, RemembersWhatWasLoadedWhateverItsBytes) {
  Ok(RecordOneRegion());
  const auto journal = Ok(Journal::Peek(path_));
  ASSERT_TRUE(Resumes(*journal, table_));
  EXPECT_EQ(journal->job().sources.at(0).first_row, file_.first_row);
  EXPECT_EQ(journal->job().loaded.at(0).to, rows_.to);
  EXPECT_THAT(journal->job().open_calls, IsEmpty());
  EXPECT_TRUE(journal->HasUnfinishedJob());
}

TEST_F(JournalTest, KnowsATableThatHasSplitButNotOneMadeAgain) {
  Ok(RecordOneRegion());
  const auto journal = Ok(Journal::Peek(path_));
  EXPECT_TRUE(Resumes(*journal, {"cluster", "t", 5, {7, 8, 9}}));
  EXPECT_TRUE(Resumes(*journal, {"cluster", "t", 6, {1, 2}}));
  EXPECT_FALSE(Resumes(*journal, {"cluster", "t", 6, {7}}));
  EXPECT_FALSE(Resumes(*journal, {"another", "t", 5, {1, 2}}));
}

TEST_F(JournalTest, KnowsARestoredTableByItsRegionsFirstOpening) {
  table_.last_opened = 7;
  Ok(RecordOneRegion());
  const auto journal = Ok(Journal::Peek(path_));
  EXPECT_TRUE(Resumes(*journal, {"cluster", "t", 9, {1, 2}, /*first_opened=*/7}));
  EXPECT_FALSE(Resumes(*journal, {"cluster", "t", 9, {1, 2}, /*first_opened=*/8}));
}

TEST_F(JournalTest, ReadsFormatVersionOneWithoutItsOptionalFields) {
  const std::string file = R"("family":"d","fingerprint":"f","first_row":"a","last_row":"b",)"
                           R"("mode":420,"modified":3,"size":9)";
  dir_.Write("journal",
             "{\"event\":\"journal\",\"format_version\":1}\n"
             R"({"event":"begin","changed_at":5,"cluster":"cluster","region_ids":[1,2],)"
             R"("sources":[{"path":"d/1",)" +
                 file +
                 R"(}],"table":"t"})"
                 "\n"
                 R"({"event":"call","call":1,"files":[{"path":"/o/d/1","refuge":"/o/d/1",)"
                 R"("staged":"/s",)" +
                 file +
                 R"(}],"job":0,"rows":{"family":"","from":"","to":"m"},"token":"k"})"
                 "\n");
  const auto journal = Ok(Journal::Open(path_));
  ASSERT_TRUE(Resumes(*journal, table_));
  EXPECT_EQ(journal->job().sources.at(0).last_row, "b");
  EXPECT_EQ(journal->job().open_calls.at(1).files.at(0).staged, "/s");
  EXPECT_TRUE(journal->job().moves);
  EXPECT_FALSE(Resumes(*journal, {"cluster", "t", 9, {1, 2}, /*first_opened=*/8}));
}

TEST_F(JournalTest, ALineCutShortLeavesItsCallOpen) {
  Ok(RecordOneRegion());
  const std::string text = ReadAll(path_);
  dir_.Write("journal", text.substr(0, text.size() - 5));
  const auto journal = Ok(Journal::Open(path_));
  ASSERT_TRUE(Resumes(*journal, table_));
  EXPECT_EQ(journal->job().open_calls.size(), 1);
  Ok(journal->RecordOutcome(1, {}));
  Ok(journal->Sync());
  Ok(Journal::Peek(path_));
}

TEST_F(JournalTest, KeepsASecondLoadOut) {
  const auto first = Ok(Journal::Open(path_));
  EXPECT_THAT(ErrorOf(Journal::Open(path_)), HasSubstr("another"));
}

TEST_F(JournalTest, OpensWholeAfterAnyFailedCall) {
  FailEachFileCall([&] { return RecordOneRegion(); },
                   [&](const Status& status) {
                     const auto journal = Ok(Journal::Peek(path_));
                     const bool loaded =
                         Resumes(*journal, table_) && !journal->job().loaded.empty();
                     EXPECT_TRUE(loaded || !status.ok());
                     Ok(RemoveTree(path_));
                   });
}

}  // namespace
}  // namespace hbulk
