#include "records/arrow/columnar_format.h"

#include "base/errors.h"

namespace hbulk {
namespace {

// Gives the bytes that were read ahead, and then the rest.
class ReplayStream final : public InputStream {
 public:
  explicit ReplayStream(std::unique_ptr<InputStream> source) : source_(std::move(source)) {}

  // Call before Read. Returns the first `size` bytes, or all of a shorter stream.
  Result<std::string_view> Head(size_t size) {
    const size_t start = head_.size();
    head_.resize(size);
    HB_ASSIGN(const size_t count, ReadSource(std::span(head_).subspan(start)));
    head_.resize(start + count);
    return head_;
  }

  Result<size_t> Read(std::span<char> to) override {
    const size_t replayed = head_.copy(to.data(), to.size(), replayed_);
    replayed_ += replayed;
    HB_ASSIGN(const size_t count, ReadSource(to.subspan(replayed)));
    return replayed + count;
  }

 private:
  // A terminal would wait for more input after its end.
  Result<size_t> ReadSource(std::span<char> to) {
    if (ended_ || to.empty()) return 0;
    HB_ASSIGN(const size_t count, source_->Read(to));
    ended_ = count < to.size();
    return count;
  }

  std::unique_ptr<InputStream> source_;
  std::string head_;
  size_t replayed_ = 0;
  bool ended_ = false;
};

std::optional<ColumnarFormat> FormatByMagic(std::string_view head) {
  // The second is that of a file whose footer is encrypted.
  if (head.starts_with("PAR1") || head.starts_with("PARE")) return ColumnarFormat::kParquet;
  if (head.starts_with("ORC")) return ColumnarFormat::kOrc;
  if (head.starts_with("ARROW1")) return ColumnarFormat::kArrowFile;
  if (head.starts_with("\xFF\xFF\xFF\xFF")) return ColumnarFormat::kArrowStream;
  return std::nullopt;
}

}  // namespace

std::optional<ColumnarFormat> ColumnarFormatOf(TextFormat format) {
  switch (format) {
    case TextFormat::kParquet:
      return ColumnarFormat::kParquet;
    case TextFormat::kOrc:
      return ColumnarFormat::kOrc;
    case TextFormat::kArrow:
      return ColumnarFormat::kArrowFile;
    case TextFormat::kArrowStream:
      return ColumnarFormat::kArrowStream;
    default:
      return std::nullopt;
  }
}

std::string_view NameOf(ColumnarFormat format) {
  return format == ColumnarFormat::kParquet ? "parquet"
         : format == ColumnarFormat::kOrc   ? "orc"
                                            : "arrow";
}

Result<SniffedFile> SniffedFile::Open(const FileSystem& file_system, const Path& path) {
  HB_ASSIGN(std::unique_ptr<InputStream> source, file_system.OpenStream(path));
  auto stream = std::make_unique<ReplayStream>(std::move(source));
  HB_ASSIGN(std::string_view head, stream->Head(8));
  std::optional<ColumnarFormat> format = FormatByMagic(head);
  if (format) {
    // Text may start with any word, such as ORCID or PARENT, but has no zero byte.
    HB_ASSIGN(head, stream->Head(64 * kKiB));
    if (!head.contains('\0')) format.reset();
  }
  return SniffedFile{format, std::move(stream)};
}

}  // namespace hbulk
