#include "tests/fuzz/targets.h"

#include "base/local_file.h"
#include "tests/support/testing.h"

namespace hbulk {
namespace {

// The cases are the fuzzer's seeds, and whatever has once made it fail.
TEST(FuzzTargets, SurviveTheirCasesCutShortAnywhere) {
  for (const auto& [name, target] : FuzzTargets()) {
    const std::vector<FileStatus> cases =
        Ok(LocalFiles().List(StrFormat(HBULK_TESTS "/fuzz/cases/{}", name)));
    EXPECT_THAT(cases, testing::Not(IsEmpty())) << name;
    for (const FileStatus& file : cases) {
      const std::string bytes = ReadAll(file.path);
      for (size_t cut = 0; cut < bytes.size(); cut += 1 + bytes.size() / 50)
        target(bytes.substr(0, bytes.size() - cut));
    }
  }
}

}  // namespace
}  // namespace hbulk
