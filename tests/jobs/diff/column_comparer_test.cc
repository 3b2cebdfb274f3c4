#include "jobs/diff/column_comparer.h"

#include "tests/support/testing.h"

namespace hbulk {
namespace {

class ComparingColumns : public testing::Test {
 protected:
  void Input(std::string_view row, std::string_view qualifier, std::string_view value) {
    ASSERT_TRUE(comparer_.Add({row, "d", qualifier, 100, CellType::kPut, value}, true).ok());
  }
  void Table(std::string_view row, std::string_view qualifier, int64_t timestamp,
             std::string_view value, CellType type = CellType::kPut) {
    ASSERT_TRUE(comparer_.Add({row, "d", qualifier, timestamp, type, value}, false).ok());
  }

  std::vector<std::string> delta_;
  ColumnComparer comparer_{[this](const Cell& cell) {
    delta_.push_back(StrFormat("{} {} {} {} {}", cell.row, cell.qualifier, cell.timestamp,
                               CellTypeName(cell.type), cell.value));
    return Status();
  }};
};

TEST_F(ComparingColumns, CountsEachKindAndIgnoresTimestamps) {
  Input("r", "a", "same");
  Table("r", "a", 5, "same");
  Input("r", "b", "new");
  Table("r", "b", 5, "old");
  Input("r", "c", "added");
  Table("s", "a", 7, "gone");
  const Differences found = Ok(comparer_.Finish());
  EXPECT_EQ(
      std::tie(found.same, found.changed, found.only_in_input, found.only_in_table, found.rows),
      std::tuple(1U, 1U, 1U, 1U, 2U));
  EXPECT_THAT(delta_,
              testing::ElementsAre("r b 100 Put new", "r c 100 Put added", "s a 7 DeleteColumn "));
}

TEST_F(ComparingColumns, APutIsNewerThanTheCellsAndMarkersThatWouldHideIt) {
  Table("r", "", 300, "", CellType::kDeleteFamily);
  Table("r", "a", 500, "", CellType::kDeleteColumn);
  Input("r", "a", "1");
  Input("r", "b", "2");
  Table("r", "c", 900, "future");
  Input("r", "c", "3");
  Input("s", "a", "4");
  EXPECT_EQ(Ok(comparer_.Finish()).total(), 4U);
  EXPECT_THAT(delta_, testing::ElementsAre("r a 501 Put 1", "r b 301 Put 2", "r c 901 Put 3",
                                           "s a 100 Put 4"));
}

TEST_F(ComparingColumns, KeepsFiveExamplesOfEachKind) {
  for (char row = 'a'; row <= 'z'; ++row) Input({&row, 1}, "q", "v");
  Table("zz", "q", 1, "v");
  const Differences found = Ok(comparer_.Finish());
  ASSERT_EQ(found.examples.size(), 6U);
  EXPECT_EQ(found.examples.back().row, "zz");
  EXPECT_EQ(found.examples.back().input, std::nullopt);
}

}  // namespace
}  // namespace hbulk
