#include "records/mapping/row_assembler.h"

#include "tests/records/loading.h"

namespace hbulk {
namespace {

TEST(RowAssembler, GivesTheSinkTypedValuesFromEitherStoredForm) {
  const MappingOptions mapping{
      .columns = ":key,d:n#b,d:x,d:none,d:a,e:,:timestamp",
      .schema = "k,n int,x double,none int,a array<boolean>,m map<string,int>,at bigint"};
  const std::array array = {Value::Boolean(true), Value()};
  const std::array map = {Value::Text("q"), Value::Integer(2)};
  const std::array expected = {Value::Text("r"), Value::Integer(-7),    Value::Real(1.5),
                               Value(),          Value::Members(array), Value::Members(map),
                               Value::Integer(9)};
  int rows = 0;
  const RowSink sink = [&](std::span<const Value> row) {
    ++rows;
    EXPECT_TRUE(std::ranges::equal(row, expected)) << Value::Members(row).ToString();
    return Status();
  };
  const auto assembler = Ok(RowAssembler::Create(mapping, false));
  Ok(LoadText({.text = kBarText, .mapping = mapping}, "r|-7|1.5|\\N|true,\\N|q:2|9",
              [&](const Cell& cell) { Ok(assembler->Add(cell, sink)); }));
  Ok(assembler->Finish(sink));
  EXPECT_EQ(rows, 1);
}

}  // namespace
}  // namespace hbulk
