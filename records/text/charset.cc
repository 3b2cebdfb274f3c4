#include "records/text/charset.h"

#include <iconv.h>
#include <simdjson.h>

#include "base/buffer.h"
#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

class ConvertedStream final : public InputStream {
 public:
  ConvertedStream(std::unique_ptr<InputStream> source, std::string name, iconv_t converter)
      : source_(std::move(source)), name_(std::move(name)), converter_(converter) {
    // In Shift JIS and Johab, glibc reads two of ASCII's bytes as the signs that old terminals
    // showed for them. Java and Windows do not, and \N and escapes depend on that.
    for (const Sign& sign : {Sign{"¥", '\\'}, Sign{"₩", '\\'}, Sign{"‾", '~'}}) {
      if (ConvertByte(sign.ascii) == sign.shown) signs_.push_back(sign);
    }
  }
  ConvertedStream(const ConvertedStream&) = delete;
  ConvertedStream& operator=(const ConvertedStream&) = delete;
  ~ConvertedStream() override { iconv_close(converter_); }

  Result<size_t> Read(std::span<char> to) override {
    size_t done = 0;
    while (done < to.size() && !(ended_ && ready_.empty())) {
      if (ready_.empty()) HB_TRY(ConvertMore());
      const size_t count = ready_.copy(&to[done], to.size() - done);
      ready_.remove_prefix(count);
      done += count;
    }
    return done;
  }

 private:
  // A sign that iconv gives in place of an ASCII byte, such as the yen sign for a backslash.
  struct Sign {
    std::string_view shown;
    char ascii;
  };

  std::string ConvertByte(char byte) {
    std::string text(16, '\0');
    char* in = &byte;
    char* out = text.data();
    size_t in_left = 1;
    size_t out_left = text.size();
    iconv(converter_, &in, &in_left, &out, &out_left);
    iconv(converter_, nullptr, nullptr, nullptr, nullptr);
    return text.substr(0, out - text.data());
  }

  // Returns the new end of the text.
  static char* RestoreAscii(const Sign& sign, char* text, const char* end) {
    char* to = text;
    for (std::string_view rest(text, end); !rest.empty();) {
      const bool found = rest.starts_with(sign.shown);
      *to++ = found ? sign.ascii : rest[0];
      rest.remove_prefix(found ? sign.shown.size() : 1);
    }
    return to;
  }

  Status ConvertMore() {
    constexpr size_t kStep = 64 * kKiB;
    constexpr size_t kMaxGrowth = 12;
    HB_ASSIGN(const size_t count, source_->Read({raw_.Room(kStep), kStep}));
    ended_ = count < kStep;
    char* in = raw_.data();
    size_t in_left = raw_.size() + count;
    size_t out_left = kMaxGrowth * (in_left + 1);
    char* out = converted_.Resize(out_left);
    // EINVAL is a character that the next read completes.
    const bool invalid = iconv(converter_, &in, &in_left, &out, &out_left) == SIZE_MAX &&
                         (errno != EINVAL || ended_);
    // Some charsets hold a letter back until they know whether an accent follows.
    if (ended_) iconv(converter_, nullptr, nullptr, &out, &out_left);
    line_ += std::count(converted_.data(), out, '\n');
    if (invalid) {
      return InputError(
          "{}, line {}: the text is not in the charset given; name the file's own with --charset",
          name_, line_);
    }
    for (const Sign& sign : signs_) out = RestoreAscii(sign, converted_.data(), out);
    ready_ = {converted_.data(), out};
    std::memmove(raw_.data(), in, in_left);
    raw_.Resize(in_left);
    return {};
  }

  std::unique_ptr<InputStream> source_;
  std::string name_;
  iconv_t converter_;
  std::vector<Sign> signs_;
  uint64_t line_ = 1;
  Buffer raw_;
  Buffer converted_;
  std::string_view ready_;
  bool ended_ = false;
};

}  // namespace

Result<std::unique_ptr<InputStream>> ConvertToUtf8(std::unique_ptr<InputStream> stream,
                                                   const std::string& name,
                                                   const std::string& charset) {
  iconv_t converter = iconv_open("UTF-8", charset.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    return UsageError("there is no charset named {}; `iconv -l` lists them", Quote(charset));
  }
  return std::make_unique<ConvertedStream>(std::move(stream), name, converter);
}

bool IsUtf8(std::string_view bytes) { return simdjson::validate_utf8(bytes.data(), bytes.size()); }

Status NotUtf8Error() {
  return InputError(
      "the text is not UTF-8; name its --charset (such as windows-1252), or give --charset binary "
      "to store the bytes as they are");
}

}  // namespace hbulk
