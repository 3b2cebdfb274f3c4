#include "loader/load_plan.h"

#include "tests/support/testing.h"

namespace hbulk {
namespace {

LoadPlan PlanFor(const std::vector<LoadFile>& files, const std::vector<RowRange>& loaded = {}) {
  return LoadPlan::Make(files, std::vector<Region>{{"", "m"}, {"m", ""}}, loaded);
}

TEST(LoadPlan, SendsAllFamiliesOfARegionInOneCall) {
  const LoadPlan plan = PlanFor({{"1", "b", "a", "c"}, {"2", "b", "m", "z"}, {"3", "a", "a", "l"}});
  EXPECT_THAT(plan.to_cut, IsEmpty());
  ASSERT_EQ(plan.calls.size(), 2);
  EXPECT_EQ(plan.calls[0].files.at(0).path, "3");
  EXPECT_EQ(plan.calls[0].files.at(1).path, "1");
  EXPECT_EQ(plan.calls[1].region, 1);
}

TEST(LoadPlan, CutsAFileWhoseLastRowStartsTheNextRegion) {
  const LoadPlan plan = PlanFor({{"1", "d", "a", "m"}});
  EXPECT_EQ(plan.to_cut.size(), 1);
  EXPECT_THAT(plan.boundaries, ElementsAre("m"));
}

TEST(LoadPlan, MergesFilesThatShareARowOrAreTooMany) {
  EXPECT_EQ(PlanFor({{"1", "d", "a", "c"}, {"2", "d", "c", "e"}}).to_cut.size(), 2);
  std::vector<LoadFile> files;
  while (files.size() < LoadPlan::kMaxFilesPerStore) {
    const std::string row = StrFormat("{:03}", files.size());
    files.push_back({row, "d", row, row, 1, 0, "print"});
  }
  EXPECT_THAT(PlanFor(files).to_cut, IsEmpty());
  files.push_back({"last", "d", "b", "b", 1, 0, "print"});
  EXPECT_EQ(PlanFor(files).to_cut.size(), files.size());
}

TEST(LoadPlan, LeavesOutWhatIsLoadedAndCutsWhatIsPartlyLoaded) {
  const LoadPlan plan = PlanFor({{"1", "d", "a", "c"}, {"2", "d", "d", "k"}}, {{"", "", "f"}});
  EXPECT_THAT(plan.calls, IsEmpty());
  ASSERT_EQ(plan.to_cut.size(), 1);
  EXPECT_EQ(plan.to_cut[0].path, "2");
  EXPECT_THAT(plan.boundaries, testing::Contains("f"));
}

}  // namespace
}  // namespace hbulk
