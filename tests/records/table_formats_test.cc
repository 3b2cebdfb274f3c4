#include "records/table_formats.h"

#include "records/input_files.h"
#include "tests/support/memory_file_system.h"
#include "tests/support/testing.h"

namespace hbulk {
namespace {

std::string RefusalOfFolderWith(const std::string& file) {
  MemoryFileSystem files;
  files.Write("/lake/t/dt=1/part-0", "x");
  files.Write("/lake/t/" + file, "x");
  return ErrorOf(InputFiles::Find(files, std::vector<std::string>{"/lake"}));
}

TEST(TableFormats, AreRefusedByNameAndPlace) {
  EXPECT_THAT(RefusalOfFolderWith("_delta_log/0.json"), HasSubstr("/lake/t is a Delta table"));
  EXPECT_THAT(RefusalOfFolderWith(".hoodie/hoodie.properties"), HasSubstr("/lake/t is a Hudi"));
  EXPECT_THAT(RefusalOfFolderWith("metadata/v1.metadata.json"), HasSubstr("/lake/t is an Iceberg"));
  for (const char* folder : {"base_0000005", "delete_delta_0000002_0000002_0000"})
    EXPECT_THAT(RefusalOfFolderWith(std::string(folder) + "/bucket_0"),
                HasSubstr("/lake/t is a Hive ACID"));
}

TEST(TableFormats, AreNotSeenInFoldersOfSimilarNames) {
  for (const char* file :
       {"delta_20240517/a", "base_rates/a", "delta_2024_05/a", "metadata/a.json"})
    EXPECT_EQ(RefusalOfFolderWith(file), "(no error)");
}

TEST(TableFormats, AreFoundAboveOnePartition) {
  MemoryFileSystem files;
  files.Write("/t/data/dt=1/part-0", "x");
  Ok(CheckIsInNoTable(files, "/t/data/dt=1"));
  files.Write("/t/metadata/00001-a.metadata.json", "x");
  EXPECT_THAT(ErrorOf(CheckIsInNoTable(files, "/t/data/dt=1")), HasSubstr("/t is an Iceberg"));
}

}  // namespace
}  // namespace hbulk
