#include "records/text/text_stream.h"

#include <algorithm>
#include <array>

#include "base/buffer.h"
#include "base/errors.h"
#include "base/text.h"
#include "records/text/charset.h"
#include "records/text/decompress.h"

namespace hbulk {
namespace {

using namespace std::string_view_literals;

// A stream whose first bytes are read in advance, so that they can be inspected.
class PeekedStream final : public InputStream {
 public:
  static Result<TextStream> Open(std::unique_ptr<InputStream> source,
                                 std::atomic<uint64_t>* count = nullptr) {
    auto stream = std::make_unique<PeekedStream>();
    stream->source_ = std::move(source);
    stream->count_ = count;
    char* const head = stream->head_.Resize(TextStream::kHeadSize);
    HB_ASSIGN(const size_t size, stream->source_->Read({head, TextStream::kHeadSize}));
    stream->unread_ = {head, size};
    stream->ended_ = size < TextStream::kHeadSize;
    return TextStream{std::move(stream), {head, size}};
  }

  Result<size_t> Read(std::span<char> to) override {
    size_t size = unread_.copy(to.data(), to.size());
    unread_.remove_prefix(size);
    if (size < to.size() && !ended_) {
      HB_ASSIGN(const size_t more, source_->Read(to.subspan(size)));
      size += more;
    }
    if (count_ != nullptr) *count_ += size;
    return size;
  }

 private:
  std::unique_ptr<InputStream> source_;
  std::atomic<uint64_t>* count_ = nullptr;
  Buffer head_;
  std::string_view unread_;
  bool ended_ = false;
};

struct ForeignFormat {
  size_t offset;
  std::string_view magic;
  std::string_view name;
  std::string_view cure;
};

constexpr std::string_view kSaveAsCsv =
    "save the sheet as CSV UTF-8, or convert it with `soffice --headless --convert-to csv`";
constexpr std::string_view kAskSpark =
    "read it with `hbulk spark`, or convert it to CSV or JSON Lines";

constexpr std::string_view kGiveItAlone =
    "give it as it was written, with no text files beside it and no --format for text";

constexpr auto kForeignFormats = std::to_array<ForeignFormat>({
    {0, "PK\x03\x04", "a spreadsheet (.xlsx or .ods) or a zip archive", kSaveAsCsv},
    {0, "\xD0\xCF\x11\xE0", "a spreadsheet (.xls)", kSaveAsCsv},
    {0, "PAR1", "a Parquet file", kGiveItAlone},
    {0, "ORC", "an ORC file", kGiveItAlone},
    {0, "ARROW1", "an Arrow file", kGiveItAlone},
    {0, "Obj\x01", "an Avro file", kAskSpark},
    {0, "SEQ\x06", "a SequenceFile", "print it with `hadoop fs -text`"},
    {0, "RCF\x01", "an RCFile", kAskSpark},
    {0, "SQLite format 3", "an SQLite database",
     "give --odbc 'Driver=SQLite3;Database=FILE' and --query"},
    {0, "DATABLK", "an HFile", "use `hbulk compact` or `hbulk load`"},
    {257, "ustar", "a tar archive", "unpack it, and name its directory"},
});

Status RefuseForeignFormats(std::string_view head, const std::string& name) {
  // Text may start with any word, but has no zero byte.
  const bool is_text = !head.contains('\0');
  for (const ForeignFormat& format : kForeignFormats) {
    const bool is_word = std::ranges::all_of(format.magic, [](char c) { return c >= ' '; });
    if (head.size() > format.offset && head.substr(format.offset).starts_with(format.magic) &&
        !(is_word && is_text && !head.ends_with("PAR1"))) {
      return UnsupportedError("{} is {}, not text; {}", name, format.name, format.cure);
    }
  }
  return {};
}

Status RefuseOtherCompressors(std::string_view head, const std::string& name) {
  const std::string lower = ToLower(name);
  if (head.starts_with("\x89LZO") || lower.ends_with(".lzo") || lower.ends_with(".lzo_deflate") ||
      lower.ends_with(".lzo.index")) {
    return UnsupportedError(
        "{} is in LZO, which hbulk cannot read; unpack it with `lzop -d` or `hadoop fs -text`",
        name);
  }
  if (head.starts_with("\xFF\x06\0\0sNaPpY"sv) || head.starts_with("\x82SNAPPY\0"sv)) {
    return UnsupportedError(
        "{} is in another framing of Snappy than Hadoop's; unpack it with `snzip -d`", name);
  }
  if (head.starts_with("\x1F\x9D"))
    return UnsupportedError("{} was written by compress; unpack it with `gzip -d`", name);
  return {};
}

// The charset of text without a byte order mark, if all its line ends are those of UTF-16 or
// UTF-32.
std::string_view WideCharsetOf(std::string_view head) {
  const auto zeros = std::ranges::count(head, '\0');
  const auto newlines = std::ranges::count(head, '\n');
  if (zeros < 2 * std::max<ptrdiff_t>(newlines, 1)) return "";
  for (const auto& [newline, charset] :
       {std::pair("\n\0\0\0"sv, "utf-32le"), std::pair("\0\0\0\n"sv, "utf-32be"),
        std::pair("\n\0"sv, "utf-16le"), std::pair("\0\n"sv, "utf-16be")}) {
    ptrdiff_t wide_newlines = 0;
    ptrdiff_t narrow_letters = 0;
    for (size_t at = 0; at < head.size(); at += newline.size()) {
      const std::string_view unit = head.substr(at, newline.size());
      if (unit == newline) ++wide_newlines;
      if (std::ranges::equal(unit, newline, {}, std::logical_not(), std::logical_not()))
        ++narrow_letters;
    }
    if (newlines > 0 ? wide_newlines == newlines && narrow_letters >= 2 * newlines
                     : narrow_letters * std::ssize(newline) == std::ssize(head))
      return charset;
  }
  return "";
}

// A zero byte is valid UTF-8, so UTF-16, UTF-32 and Hadoop's blocks could pass for UTF-8 text.
Status RefuseLookalikesOfUtf8(std::string_view head, const std::string& name) {
  if (!head.contains('\0')) return {};
  if (const std::string_view charset = WideCharsetOf(head); !charset.empty()) {
    return InputError(
        "{} looks like {} without a byte order mark; give --charset {}, or --charset binary to "
        "store the bytes as they are",
        name, charset, charset);
  }
  if (head.size() > 8 && head[0] == '\0' && LoadBig<uint32_t>(&head[4]) - 1 < kMiB) {
    return InputError(
        "{} starts like Hadoop's compressed blocks; give it as a file whose name ends in .snappy "
        "or .lz4, or give --charset binary to store the bytes as they are",
        name);
  }
  return {};
}

}  // namespace

Result<TextStream> TextStream::Open(std::unique_ptr<InputStream> raw, const std::string& name,
                                    std::string charset, std::atomic<uint64_t>& raw_bytes) {
  HB_ASSIGN(TextStream text, PeekedStream::Open(std::move(raw), &raw_bytes));
  constexpr size_t kLongestMagic = 10;
  HB_TRY(RefuseOtherCompressors(text.head, name));
  if (text.head.size() < kLongestMagic && !text.head.ends_with('\n') &&
      !IsCompressed(text.head, name) && UncompressedName(name).size() < name.size()) {
    return CorruptError("{}: the compressed file is truncated; copy it again", name);
  }
  if (IsCompressed(text.head, name)) {
    HB_ASSIGN(std::unique_ptr<InputStream> plain,
              Decompress(std::move(text.stream), text.head, name));
    HB_ASSIGN(text, PeekedStream::Open(std::move(plain)));
  }
  HB_TRY(RefuseForeignFormats(text.head, name));
  if (charset == "utf8" || (charset != "binary" && text.head.starts_with(kByteOrderMark)))
    charset = "utf-8";
  if (charset == "utf-8") {
    if (text.head.starts_with("\xFF\xFE") || text.head.starts_with("\xFE\xFF")) charset = "utf-16";
    if (text.head.starts_with("\xFF\xFE\0\0"sv) || text.head.starts_with("\0\0\xFE\xFF"sv))
      charset = "utf-32";
  }
  if (charset == "utf-8") HB_TRY(RefuseLookalikesOfUtf8(text.head, name));
  if (charset == "utf-8" || charset == "binary") return text;
  HB_ASSIGN(std::unique_ptr<InputStream> converted,
            ConvertToUtf8(std::move(text.stream), name, charset));
  return PeekedStream::Open(std::move(converted));
}

}  // namespace hbulk
