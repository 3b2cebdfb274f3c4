#include "records/spark/query_source.h"

#include "base/frames.h"
#include "records/arrow/arrow_module.h"
#include "tests/records/loading.h"

namespace hbulk {
namespace {

using Row = std::vector<Value>;

// Returns a whole file with one batch.
std::string FileOf(ColumnarFormat format, const std::string& schema, const std::vector<Row>& rows) {
  StringOutput out;
  const auto writer =
      Ok(Ok(LoadArrowModule())
             ->NewWriter({.format = format, .fields = Ok(ParseSchema(schema)), .group_bytes = kMiB},
                         out));
  const auto collector = Ok(writer->NewCollector());
  for (const Row& row : rows) Ok(collector->Add(row));
  Ok(writer->Write(*collector));
  Ok(writer->Finish());
  return out.text;
}

// The batch alone, as Spark sends it.
std::string BatchOf(const std::string& schema, const std::vector<Row>& rows) {
  const size_t around = FileOf(ColumnarFormat::kArrowStream, schema, {}).size();
  const std::string stream = FileOf(ColumnarFormat::kArrowStream, schema, rows);
  return stream.substr(around - 8, stream.size() - around);
}

class QuerySourceTest : public testing::Test {
 protected:
  SourceSettings Settings() const { return {options_, {.job_timestamp = kLoadTime}, kMiB}; }

  std::string Load(const std::vector<std::string>& batches) {
    StringOutput framed;
    for (const std::string& batch : batches) Ok(WriteFrame(framed, batch));
    const auto in = Ok(LocalFiles().OpenStream(dir_.Write("in", framed.text)));
    const auto source = Ok(OpenQueryBatches(Settings(), query_, "rows", *in, order_));
    return ShowLoad([&](const LoadedCellSink& take) { return LoadSource(*source, take); });
  }

  std::string Pair(std::string_view key, std::string_view value) const {
    return BatchOf(query_.schema, {{Value::Text(key), Value::Text(value)}});
  }

  TempDir dir_;
  InputOptions options_;
  SparkQuery query_{.schema = "k,v", .memory = kMiB};
  RowOrder order_;
};

TEST_F(QuerySourceTest, NamesTheRowOfABadValueAcrossBatches) {
  EXPECT_EQ(Load({Pair("r", "1"), Pair("s", "")}), "r/d:v=1 s/d:v=");
  options_.mapping.schema = "v int";
  ExpectShown(Load({Pair("r", "1"), Pair("s", "x")}), "bad: rows, row 2: field 'v'");
}

TEST_F(QuerySourceTest, StopsAtABatchThatIsCutOrTooLarge) {
  const std::string batch = Pair("r", "1");
  ExpectShown(Load({batch.substr(0, batch.size() - 16)}), "stop: cut short or damaged");
  ExpectShown(Load({Pair("r", std::string(kMiB, 'x'))}), "stop: maxRecordsPerBatch");
}

TEST_F(QuerySourceTest, KeepsTheOrderOfTheLatestBatchInMicroseconds) {
  query_ = {.schema = "k,at timestamp", .order_by = "AT", .memory = kMiB};
  Load({Pair("r", "1970-01-01 00:00:00"), Pair("s", "1969-12-31 23:59:59.99999")});
  EXPECT_EQ(order_.first_row, 1U);
  EXPECT_THAT(order_.places, ElementsAre(-10));
  ExpectShown(Load({Pair("r", {})}), "stop: is null");
}

TEST_F(QuerySourceTest, ReadsTheNamedColumnsOfFilesOnlyIfTheirTypesAreTheQuerys) {
  const std::string file =
      FileOf(ColumnarFormat::kParquet, "n int,id string,day date",
             {{Value::Integer(7), Value::Text("r"), Value::Text("2024-05-07")}});
  QueryFiles files{{"id", "n", "n"}, {dir_.Write("a.parquet", file)}};
  query_.schema = "k,v int,again int";
  EXPECT_THAT(Ok(CheckQueryFiles(query_, LocalFiles(), files)), ElementsAre(file.size()));
  const auto source = Ok(OpenQueryFiles(Settings(), query_, LocalFiles(), files, order_));
  EXPECT_EQ(ShowLoad([&](const LoadedCellSink& take) { return LoadSource(*source, take); }),
            "r/d:again=7 r/d:v=7");

  for (const auto& [column, type] :
       {std::pair("n", "bigint"), std::pair("absent", "int"), std::pair("day", "date")}) {
    files.columns = {"id", column};
    query_.schema = StrFormat("k,v {}", type);
    EXPECT_THAT(ErrorOf(CheckQueryFiles(query_, LocalFiles(), files)), HasSubstr(column));
  }
}

}  // namespace
}  // namespace hbulk
