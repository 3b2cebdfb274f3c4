#include "records/query_batch.h"

#include "tests/records/loading.h"

namespace hbulk {
namespace {

// A query whose result is one row, with the fields k and v.
class OneRowSource final : public RecordSource {
 public:
  OneRowSource(const InputOptions& options, const std::string& type, Value value)
      : RecordSource({options, {.job_timestamp = kLoadTime}, kMiB}), value_(value) {
    Ok(Resolve(options.mapping, {Ok(ParseSchema("k,v " + type)), {{}, true}}));
  }

  std::unique_ptr<InputBatch> NewBatch() override { return std::make_unique<Batch>(*this); }
  std::string Place(size_t /*part*/, uint64_t /*line*/) const override { return "row"; }
  uint64_t total_bytes() const override { return 0; }

 private:
  class Batch final : public QueryBatch {
   public:
    explicit Batch(OneRowSource& source) : QueryBatch(source, {false, false}), source_(source) {}

    Result<bool> Fetch() override {
      if (source_.value_.is_null()) return false;
      rows_.AddText("r");
      const Value value = std::exchange(source_.value_, {});
      value.is_text() ? rows_.AddText(value.text()) : rows_.AddNumber(value);
      return true;
    }

   private:
    OneRowSource& source_;
  };

  Value value_;
};

std::string LoadedNumber(const MappingOptions& mapping, const std::string& type, Value value) {
  const InputOptions options{.mapping = mapping};
  OneRowSource source(options, type, value);
  return ShowLoad([&](const LoadedCellSink& take) { return LoadSource(source, take); });
}

TEST(QueryBatch, PrintsANumberWhoseFieldNeedsText) {
  EXPECT_EQ(LoadedNumber({}, "bigint", Value::Integer(-7)), "r/d:v=-7");
  EXPECT_EQ(LoadedNumber({}, "double", Value::Real(1e7)), "r/d:v=10000000");
  EXPECT_EQ(LoadedNumber({.schema = "v decimal(3,2)"}, "double", Value::Real(0.1)), "r/d:v=0.10");
  EXPECT_EQ(LoadedNumber({.schema = "v double"}, "float", Value::Real(0.1F)), "r/d:v=0.1");
  EXPECT_EQ(LoadedNumber({.delete_field = "v"}, "boolean", Value::Boolean(true)),
            "r/d:(DeleteFamily)");
}

TEST(Habits, SqoopReprintsAQuerysValuesExceptExactNumbers) {
  const MappingOptions sqoop{.manner = Manner::kSqoop};
  EXPECT_EQ(LoadedNumber({}, "double", Value::Text("1e7")), "r/d:v=1e7");
  EXPECT_EQ(LoadedNumber(sqoop, "double", Value::Text("1e7")), "r/d:v=1.0E7");
  EXPECT_EQ(LoadedNumber(sqoop, "decimal(5,2)", Value::Text("1.5")), "r/d:v=1.5");
}

TEST(QueryBatch, StoresANumberInItsColumnsForm) {
  const MappingOptions binary{.columns = ":key,d:v#b", .null_deletes = true};
  EXPECT_EQ(LoadedNumber(binary, "smallint", Value::Integer(-2)), R"(r/d:v=\xFF\xFE)");
  EXPECT_EQ(LoadedNumber(binary, "boolean", Value::Boolean(false)), R"(r/d:v=\x00)");
  EXPECT_EQ(LoadedNumber({.schema = "v double"}, "double", Value::Real(1e7)), "r/d:v=1.0E7");
  EXPECT_EQ(LoadedNumber({.key = "v:binary"}, "tinyint", Value::Integer(3)), R"(\x03/d:k=r)");
  ExpectShown(LoadedNumber(binary, "tinyint", Value::Integer(128)), "bad: '128' does not fit");
  ExpectShown(LoadedNumber(binary, "double", Value::Real(HUGE_VAL)), "bad: 'inf' does not fit");
}

TEST(QueryBatch, TakesATimestampAsANumberInItsUnit) {
  MappingOptions timed{.keep_key = true, .timestamp_field = "v"};
  ExpectShown(LoadedNumber(timed, "bigint", Value::Integer(1'700'000'000)), "stop: like seconds");
  timed.timestamp_unit = TimeUnit::kSeconds;
  EXPECT_EQ(LoadedNumber(timed, "bigint", Value::Integer(5)), "r/d:k=r@5000");
  EXPECT_EQ(LoadedNumber(timed, "double", Value::Real(1.5)), "r/d:k=r@1500");
  ExpectShown(LoadedNumber(timed, "bigint", Value::Integer(INT64_MAX)), "bad: not a whole number");
}

}  // namespace
}  // namespace hbulk
