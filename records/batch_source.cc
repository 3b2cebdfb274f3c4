#include "records/batch_source.h"

#include "base/frames.h"
#include "records/habits.h"
#include "records/text/separators.h"

namespace hbulk {
namespace {

constexpr char kMark = '\x01';

class BatchSource final : public RecordSource {
 public:
  BatchSource(SourceSettings settings, std::string name, InputStream& in, BatchExtra* extra)
      : RecordSource(std::move(settings)), name_(std::move(name)), in_(in), extra_(extra) {}

  Status Start(const std::string& schema) {
    SourceFields source{.syntax = {Nesting::Escaped(), true}};
    HB_ASSIGN(source.fields, ParseSchema(schema));
    for (const Type& field : source.fields) {
      raw_fields_.push_back(field.kind == Type::Kind::kBinary || field.is_collection() ||
                            HabitsOf(settings().options.mapping).any_bytes_in_strings);
    }
    HB_ASSIGN(mapping_, Resolve(settings().options.mapping, source));
    return {};
  }

  Result<bool> Next(InputBatch& batch) override {
    HB_ASSIGN(const bool more, ReadFrame(in_, frame_));
    if (!more) return false;
    if (extra_ != nullptr) {
      extra_->first_row += extra_->bytes.size() / sizeof(uint64_t);
      HB_TRY(ReadFrame(in_, extra_->bytes).status());
    }
    const bool whole = Decode(batch.chunk.text, batch.value_sizes);
    const size_t rows = batch.value_sizes.size() / raw_fields_.size();
    if (!whole || batch.value_sizes.size() != rows * raw_fields_.size() ||
        (extra_ != nullptr && extra_->bytes.size() != rows * sizeof(uint64_t))) {
      return CorruptError("{}: a batch of rows is damaged", name_);
    }
    batch.kind = InputBatch::Kind::kRows;
    batch.mapping = mapping_;
    batch.raw_fields = raw_fields_;
    bytes_read_ += batch.chunk.text.size();
    return true;
  }

  std::string Place(size_t /*part*/, uint64_t line) const override {
    return StrFormat("{}, row {}", name_, line);
  }
  uint64_t total_bytes() const override { return 0; }

 private:
  // Returns false if the frame does not end where a value does.
  bool Decode(Buffer& values, Array<uint32_t>& sizes) {
    const std::string_view text = frame_.view();
    MarkSeparators({.delimiter = {kMark}}, text, marks_);
    ListSeparators(marks_, found_);
    char* end = values.Resize(text.size());
    const char* start = end;
    uint32_t* size = sizes.Resize(found_.field_ends.size());
    size_t done = 0;
    bool is_null = false;
    for (const uint32_t at : found_.field_ends) {
      if (at + 1 >= text.size() || text[at] != kMark) continue;  // Newlines are found too.
      if (at < done) return false;
      end = PutPadded(end, {&text[done], at - done});
      done = at + 2;
      if (text[at + 1] == ',') [[likely]] {
        *size++ = std::exchange(is_null, false) && end == start ? InputBatch::kNull : end - start;
        start = end;
      } else if (text[at + 1] == 'N') {
        is_null = true;
      } else {
        *end++ = kMark;
      }
    }
    values.SetEnd(end);
    sizes.SetEnd(size);
    return done == text.size() && end == start;
  }

  std::string name_;
  InputStream& in_;
  BatchExtra* extra_;
  std::shared_ptr<const Mapping> mapping_;
  std::vector<bool> raw_fields_;
  Buffer frame_;
  Array<Marks> marks_;
  SeparatorLists found_;
};

}  // namespace

Result<std::unique_ptr<RecordSource>> OpenBatchSource(SourceSettings settings,
                                                      const std::string& schema, std::string name,
                                                      InputStream& in, BatchExtra* extra) {
  auto source = std::make_unique<BatchSource>(std::move(settings), std::move(name), in, extra);
  HB_TRY(source->Start(schema));
  return source;
}

}  // namespace hbulk
