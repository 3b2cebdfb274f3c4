#include "hbulk/hfile_writer.h"

#include "hfile/open_hfile.h"
#include "tests/support/cells.h"

namespace hbulk {
namespace {

TEST(Writer, RefusesACellThatDoesNotBelongAndGoesOn) {
  const TempDir dir;
  HFileWriter writer = Ok(HFileWriter::Create(dir / "file", {}));
  Ok(writer.Add({"b", "f", "q", 5}));
  EXPECT_THAT(ErrorOf(writer.Add({"a", "f", "q", 5})), HasSubstr("does not sort after"));
  EXPECT_THAT(ErrorOf(writer.Add({"b", "f", "q", 5})), HasSubstr("does not sort after"));
  EXPECT_THAT(ErrorOf(writer.Add({"c", "g", "q", 5})), HasSubstr("one family"));
  EXPECT_THAT(ErrorOf(writer.Add({"c", "f", "q", -1})), HasSubstr("timestamp"));
  EXPECT_THAT(
      ErrorOf(writer.Add({.row = "c", .family = "f", .timestamp = 1, .tags = {"\0\1\1", 3}})),
      HasSubstr("layout.tags"));
  Ok(writer.Add({"b", "f", "q", 4}));
  Ok(writer.Finish());
  EXPECT_EQ(TextOf(ReadHFile(dir / "file")), "b\tf\tq\t5\tPut\t\nb\tf\tq\t4\tPut\t\n");
}

TEST(Writer, KeepsEqualKeysInOneBlock) {
  const TempDir dir;
  std::vector<TestCell> cells;
  for (uint64_t id = 9; id > 0; --id)
    cells.push_back({.row = "r", .family = "f", .sequence_id = id});
  WriteHFile(dir / "file", cells, {.file = {.block_size = 1}, .layout = {.sequence_ids = true}});
  EXPECT_EQ(ReadHFile(dir / "file"), cells);
  EXPECT_EQ(Ok(OpenHFile::Open(MemoryFile(ReadAll(dir / "file"))))->root_index().size(), 1);
}

TEST(Writer, LeavesNothingUnlessFinished) {
  const TempDir dir;
  Ok(Ok(HFileWriter::Create(dir / "file", {})).Add({"a", "f", "q", 1}));
  EXPECT_THAT(dir.Names(), IsEmpty());
}

TEST(Writer, NeverReplacesAFile) {
  const TempDir dir;
  EXPECT_THAT(ErrorOf(HFileWriter::Create(dir.Write("file", "x"), {})), HasSubstr("exists"));
}

}  // namespace
}  // namespace hbulk
