#include "records/values_source.h"

#include "records/expression/casts.h"
#include "records/expression/parser.h"
#include "records/input_batch.h"

namespace hbulk {
namespace {

class ValuesSource final : public RecordSource {
 public:
  explicit ValuesSource(SourceSettings settings) : RecordSource(std::move(settings)) {}

  Status Start() {
    if (settings().options.text != TextOptions())
      return UsageError("--values gives values, not text; leave out the options for text files");
    HB_ASSIGN(const auto rows, ParseAllOf(settings().options.values, TakeRows).Within("--values"));
    SourceFields source{.syntax = {NestingOfText(), true}};
    for (size_t i = 0; i < rows[0].size(); ++i) {
      std::vector<Term>& column = columns_.emplace_back();
      for (const std::vector<Expression>& row : rows) {
        HB_ASSIGN(column.emplace_back(),
                  Bind(row[i], {.now_millis = settings().now_millis}).Within("--values"));
      }
      HB_ASSIGN(Type type, CommonType(column).Within(StrFormat("--values, column {}", i + 1)));
      HB_TRY(CastAll(column, type));
      type.name = StrFormat("col{}", i + 1);
      source.fields.push_back(type);
    }
    return Resolve(settings().options.mapping, source).status();
  }

  std::unique_ptr<InputBatch> NewBatch() override { return std::make_unique<Batch>(*this); }

  std::string Place(size_t /*part*/, uint64_t line) const override {
    return StrFormat("--values, row {}", line);
  }

  uint64_t total_bytes() const override { return 0; }

 private:
  // One batch has all the rows, since they fit in a command line or a script.
  class Batch final : public InputBatch {
   public:
    explicit Batch(ValuesSource& source) : InputBatch(source.settings()), source_(source) {
      UseMapping(source.first_mapping());
    }

    Result<bool> Fetch() override { return !std::exchange(source_.is_fetched_, true); }

   private:
    size_t DecodeRecords() override {
      Frame frame(2 * settings_.max_record_size, &mapper().converter());
      for (size_t row = 0; row < source_.columns_[0].size() && !is_full(); ++row) {
        frame.Reset();
        std::vector<Value> values;
        for (const std::vector<Term>& column : source_.columns_) {
          const Term& term = column[row];
          values.push_back(
              AsFieldValue(frame, term->evaluate(frame), term->type, mapper().mapping().syntax));
        }
        ++counts_.records;
        const Status status = frame.fault().ok() ? AddRow(frame, values, row) : frame.fault();
        if (!status.ok() && !SetRowAside(row, values, status)) break;
      }
      return counts_.records;
    }

    Status AddRow(Frame& frame, std::vector<Value> values, size_t row) {
      std::vector<std::string_view> fields;
      size_t size = 0;
      for (Value& value : values) {
        if (!value.is_text() && value.kind() != Value::Kind::kMembers) {
          Buffer& text = frame.Draft();
          PrintAsHive(value, text);
          value = frame.Keep(text.view());
        }
        size += fields.emplace_back(value.is_text() ? value.text() : NoText()).size();
      }
      HB_TRY(frame.fault());
      return Add({.fields = fields, .typed = values, .size = size}, row);
    }

    ValuesSource& source_;
  };

  std::vector<std::vector<Term>> columns_;
  bool is_fetched_ = false;
};

}  // namespace

Result<std::unique_ptr<RecordSource>> OpenValuesSource(SourceSettings settings) {
  auto source = std::make_unique<ValuesSource>(std::move(settings));
  HB_TRY(source->Start());
  return source;
}

}  // namespace hbulk
