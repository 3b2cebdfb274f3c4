#include "hbulk/input/batch_source.h"

#include "hbulk/base/frames.h"

namespace hbulk {
namespace {

class BatchSource final : public RecordSource {
 public:
  BatchSource(SourceSettings settings, std::string name, InputStream& in, BatchExtra* extra)
      : RecordSource(std::move(settings)), name_(std::move(name)), in_(in), extra_(extra) {}

  Status Start(const std::string& schema) {
    SourceFields source{.syntax = {Nesting::Escaped(), true}};
    HB_ASSIGN(source.fields, ParseSchema(schema));
    for (const Type& field : source.fields) {
      raw_fields_.push_back(field.kind == Type::Kind::kBinary || field.is_collection());
    }
    HB_ASSIGN(mapping_, Resolve(settings().options.mapping, source));
    return {};
  }

  Result<bool> Next(Piece& piece) override {
    HB_ASSIGN(const bool more, ReadFrame(in_, piece.chunk.text));
    if (!more) return false;
    HB_ASSIGN(const bool whole, ReadFrame(in_, sizes_));
    const size_t count = sizes_.size() / sizeof(uint32_t);
    std::memcpy(piece.value_sizes.Resize(count), sizes_.data(), count * sizeof(uint32_t));
    uint64_t total = 0;
    for (const uint32_t size : piece.value_sizes) total += size == Piece::kNull ? 0 : size;
    if (extra_ != nullptr) {
      extra_->first_row += extra_->bytes.size() / sizeof(uint64_t);
      HB_TRY(ReadFrame(in_, extra_->bytes).status());
    }
    if ((extra_ != nullptr &&
         extra_->bytes.size() != count / raw_fields_.size() * sizeof(uint64_t)) ||
        !whole || total != piece.chunk.text.size() || count % raw_fields_.size() != 0) {
      return CorruptError("{}: a batch of rows is damaged", name_);
    }
    piece.kind = Piece::Kind::kRows;
    piece.mapping = mapping_;
    piece.raw_fields = raw_fields_;
    bytes_read_ += total;
    return true;
  }

  std::string Place(size_t /*part*/, uint64_t line) const override {
    return fmt::format("{}, row {}", name_, line);
  }
  uint64_t total_bytes() const override { return 0; }

 private:
  std::string name_;
  InputStream& in_;
  BatchExtra* extra_;
  std::shared_ptr<const Mapping> mapping_;
  std::vector<bool> raw_fields_;
  Buffer sizes_;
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
