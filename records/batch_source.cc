#include "records/batch_source.h"

#include "base/frames.h"
#include "records/habits.h"
#include "records/query_batch.h"
#include "records/text/separators.h"

namespace hbulk {
namespace {

constexpr char kMark = '\x01';

Result<SourceFields> FieldsOfBatches(const std::string& schema) {
  SourceFields source{.syntax = {Nesting::Escaped(), true}};
  HB_ASSIGN(source.fields, ParseSchema(schema));
  return source;
}

class BatchSource final : public RecordSource {
 public:
  BatchSource(SourceSettings settings, std::string name, InputStream& in, BatchExtra* extra)
      : RecordSource(std::move(settings)), name_(std::move(name)), in_(in), extra_(extra) {}

  Status Start(const std::string& schema) {
    HB_ASSIGN(const SourceFields source, FieldsOfBatches(schema));
    for (const Type& field : source.fields) {
      raw_fields_.push_back(field.kind == Type::Kind::kBinary || field.is_collection() ||
                            HabitsOf(settings().options.mapping).any_bytes_in_strings);
    }
    return Resolve(settings().options.mapping, source).status();
  }

  std::unique_ptr<InputBatch> NewBatch() override { return std::make_unique<Batch>(*this); }

  std::string Place(size_t /*part*/, uint64_t line) const override {
    return StrFormat("{}, row {}", name_, line);
  }
  uint64_t total_bytes() const override { return 0; }

 private:
  class Batch final : public QueryBatch {
   public:
    explicit Batch(BatchSource& source) : QueryBatch(source, source.raw_fields_), source_(source) {}

    Result<bool> Fetch() override {
      HB_ASSIGN(const bool more, ReadFrame(source_.in_, frame_));
      if (!more) return false;
      if (BatchExtra* extra = source_.extra_) {
        extra->first_row += extra->bytes.size() / sizeof(uint64_t);
        HB_TRY(ReadFrame(source_.in_, extra->bytes).status());
        extra_size_ = extra->bytes.size();
      }
      origin_.bytes = frame_.size();
      source_.bytes_read_ += frame_.size();
      return true;
    }

   private:
    size_t DecodeRecords() override {
      const bool whole = SplitFrame();
      const size_t width = mapper().mapping().inputs().size();
      const size_t rows = rows_.value_count() / width;
      if (whole && rows_.value_count() == rows * width &&
          (!extra_size_ || extra_size_ == rows * sizeof(uint64_t))) {
        return QueryBatch::DecodeRecords();
      }
      SetAside(0, {}, CorruptError("a batch of rows is damaged"));
      return 0;
    }

    // Returns false if the frame does not end where a value does.
    bool SplitFrame() {
      const std::string_view text = frame_.view();
      MarkSeparators({.delimiter = {kMark}}, text, marks_);
      ListSeparators(marks_, found_);
      rows_.Clear();
      Buffer& bytes = rows_.bytes();
      bytes.Room(text.size());
      size_t done = 0;
      bool is_null = false;
      for (const uint32_t at : found_.field_ends) {
        if (at + 1 >= text.size() || text[at] != kMark) continue;  // Newlines are found too.
        if (at < done) return false;
        bytes.SetEnd(PutPadded(bytes.end(), {&text[done], at - done}));
        done = at + 2;
        if (text[at + 1] == ',') [[likely]] {
          std::exchange(is_null, false) && rows_.open_text().empty() ? rows_.AddNull()
                                                                     : rows_.EndText();
        } else if (text[at + 1] == 'N') {
          is_null = true;
        } else {
          bytes.Push(kMark);
        }
      }
      return done == text.size() && rows_.open_text().empty();
    }

    BatchSource& source_;
    Buffer frame_;
    std::optional<size_t> extra_size_;
    Array<Marks> marks_;
    SeparatorLists found_;
  };

  std::string name_;
  InputStream& in_;
  BatchExtra* extra_;
  std::vector<bool> raw_fields_;
};

}  // namespace

Result<Mapping> MappingOfBatches(const SourceSettings& settings, const std::string& schema) {
  HB_ASSIGN(SourceFields source, FieldsOfBatches(schema));
  source.table_families = settings.table_families;
  return Mapping::Resolve(settings.options.mapping, source);
}

Result<std::unique_ptr<RecordSource>> OpenBatchSource(SourceSettings settings,
                                                      const std::string& schema, std::string name,
                                                      InputStream& in, BatchExtra* extra) {
  auto source = std::make_unique<BatchSource>(std::move(settings), std::move(name), in, extra);
  HB_TRY(source->Start(schema));
  return source;
}

}  // namespace hbulk
