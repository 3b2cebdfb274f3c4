#include "store/read/store_entry.h"

#include "base/local_file.h"
#include "tests/support/testing.h"

namespace hbulk {
namespace {

TEST(StoreEntry, IsReadFromWhereverItHasMoved) {
  const TempDir dir;
  const Path live = dir.Write("live", "cells");
  const Path archived = live.Sibling("archived");
  const StoreEntry entry = Ok(StoreEntry::Find(LocalFiles(), {live, archived}));
  const auto file = Ok(entry.Open(LocalFiles()));
  ASSERT_TRUE(Rename(live, archived).ok());
  std::string bytes(5, ' ');
  ASSERT_TRUE(file->ReadAt(0, bytes).ok());
  EXPECT_EQ(bytes, "cells");
}

TEST(StoreEntry, FailsIfTheFileIsGoneFromEveryPlace) {
  const TempDir dir;
  const Path live = dir.Write("live", "cells");
  const StoreEntry entry = Ok(StoreEntry::Find(LocalFiles(), {live, live.Sibling("archived")}));
  ASSERT_TRUE(RemoveTree(live).ok());
  std::string bytes(5, ' ');
  EXPECT_EQ(Ok(entry.Open(LocalFiles()))->ReadAt(0, bytes).code(), Status::Code::kNotFound);
}

}  // namespace
}  // namespace hbulk
