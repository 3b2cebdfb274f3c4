#include "records/text/decompress.h"

#include <archive.h>
#include <isa-l/igzip_lib.h>
#include <lz4.h>
#include <snappy.h>

#include <algorithm>
#include <array>

#include "base/buffer.h"
#include "base/shared_library.h"
#include "base/text.h"

namespace hbulk {
namespace {

struct Compressor {
  std::string_view magic;
  std::string_view ending;
  int filter;
};

constexpr auto kCompressors = std::to_array<Compressor>({
    {"\x1F\x8B\x08", ".gz", ARCHIVE_FILTER_GZIP},
    {"\x28\xB5\x2F\xFD", ".zst", ARCHIVE_FILTER_ZSTD},
    {"\x50\x2A\x4D\x18", ".zstd",
     ARCHIVE_FILTER_ZSTD},  // A frame to skip, with which pzstd starts.
    {"BZh", ".bz2", ARCHIVE_FILTER_BZIP2},
    {"\xFD\x37\x7A\x58\x5A", ".xz", ARCHIVE_FILTER_XZ},
    {"\x04\x22\x4D\x18", ".lz4", ARCHIVE_FILTER_LZ4},
});

constexpr auto kHadoopEndings = std::to_array<std::string_view>({".snappy", ".lz4", ".deflate"});

bool HasHadoopEnding(std::string_view name) {
  return std::ranges::any_of(
      kHadoopEndings, [&](std::string_view ending) { return ToLower(name).ends_with(ending); });
}

const Compressor* CompressorOf(std::string_view head) {
  // Text could start with "BZh" too, so the magic number of bzip2's first block, or of the end of
  // an empty stream, must follow.
  if (head.starts_with("BZh") && head.find("1AY&SY") != 4 && head.find("\x17rE8P") != 4)
    return nullptr;
  const auto found = std::ranges::find_if(
      kCompressors, [&](const auto& one) { return head.starts_with(one.magic); });
  return found == kCompressors.end() ? nullptr : &*found;
}

// The compressed side of a stream.
class Packed {
 public:
  Packed(std::unique_ptr<InputStream> stream, std::string name)
      : stream_(std::move(stream)), name_(std::move(name)) {}

  // Empty at the end. Valid until the next call.
  Result<std::span<char>> Next() {
    constexpr size_t kStep = 128 * kKiB;
    if (unread_ == 0 && !ended_) {
      const size_t kept = std::min(bytes_.size(), kKiB);  // For Rewind.
      if (kept > 0) std::memmove(bytes_.data(), bytes_.end() - kept, kept);
      bytes_.Resize(kept);
      HB_ASSIGN(unread_, stream_->Read({bytes_.Room(kStep), kStep}));
      bytes_.Extend(unread_);
      ended_ = unread_ < kStep;
    }
    const size_t size = std::exchange(unread_, 0);
    return std::span(bytes_.end() - size, size);
  }

  // Makes Next return the last `size` bytes again. Returns false if they are no longer all held.
  bool Rewind(size_t size) {
    unread_ = std::min(size, bytes_.size());
    return unread_ == size;
  }

  // Reads `size` bytes into `to`, or fewer at the end.
  Status Take(size_t size, Buffer& to) {
    for (to.Resize(0); to.size() < size;) {
      HB_ASSIGN(const std::span<char> more, Next());
      if (more.empty()) break;
      const size_t count = std::min(more.size(), size - to.size());
      to.Append({more.data(), count});
      Rewind(more.size() - count);
    }
    return {};
  }

  Status Damaged(std::string_view how) const {
    return CorruptError("{}: the compressed file is damaged or truncated ({}); copy it again",
                        name_, how);
  }

 private:
  std::unique_ptr<InputStream> stream_;
  std::string name_;
  Buffer bytes_;
  size_t unread_ = 0;
  bool ended_ = false;
};

// libarchive reads gzip too, but never checks its CRC, so damage would pass for data.
class InflatedStream final : public InputStream {
 public:
  // `wrapper` is ISAL_GZIP, or ISAL_ZLIB for Hadoop's .deflate.
  InflatedStream(Packed packed, uint32_t wrapper) : packed_(std::move(packed)), wrapper_(wrapper) {
    isal_inflate_init(&state_);
    state_.crc_flag = wrapper_;
  }

  Result<size_t> Read(std::span<char> to) override {
    state_.next_out = reinterpret_cast<uint8_t*>(to.data());
    state_.avail_out = static_cast<uint32_t>(to.size());
    while (state_.avail_out > 0) {
      if (state_.avail_in == 0) {
        HB_ASSIGN(const std::span<char> more, packed_.Next());
        state_.next_in = reinterpret_cast<uint8_t*>(more.data());
        state_.avail_in = static_cast<uint32_t>(more.size());
      }
      const bool starved = state_.avail_in == 0;
      if (state_.block_state == ISAL_BLOCK_FINISH) {
        if (starved) break;
        isal_inflate_reset(&state_);
        state_.crc_flag = wrapper_;
      }
      const uint32_t room = state_.avail_out;
      if (const int code = isal_inflate(&state_); code < 0) {
        return packed_.Damaged(code == ISAL_INCORRECT_CHECKSUM ? "wrong checksum"
                                                               : "not deflated data");
      }
      if (starved && state_.avail_out == room && state_.block_state != ISAL_BLOCK_FINISH) {
        return packed_.Damaged("it ends early");
      }
    }
    return to.size() - state_.avail_out;
  }

 private:
  Packed packed_;
  uint32_t wrapper_;
  inflate_state state_{};
};

// Hadoop's .snappy and .lz4 are a run of blocks, with big-endian integers and no checksum:
//
//   u32 raw size | (u32 size | one independently compressed chunk)...
class HadoopBlockStream final : public InputStream {
 public:
  HadoopBlockStream(Packed packed, bool is_snappy)
      : packed_(std::move(packed)), is_snappy_(is_snappy) {}

  Result<size_t> Read(std::span<char> to) override {
    size_t done = 0;
    while (done < to.size() && !ended_) {
      if (ready_.empty()) HB_TRY(block_left_ == 0 ? StartBlock() : ExpandChunk());
      const size_t count = ready_.copy(&to[done], to.size() - done);
      ready_.remove_prefix(count);
      done += count;
    }
    return done;
  }

 private:
  // Hadoop's chunks are as large as its buffer, which by default has 256 KiB.
  static constexpr size_t kMaxChunkSize = 64 * kMiB;

  Status TakeExactly(size_t size) {
    HB_TRY(packed_.Take(size, chunk_));
    return chunk_.size() == size ? Status() : packed_.Damaged("it ends early");
  }

  Status StartBlock() {
    const Status status = TakeExactly(sizeof(uint32_t));
    ended_ = status.code() == Status::Code::kCorrupt && chunk_.empty();
    if (status.ok()) block_left_ = LoadBig<uint32_t>(chunk_.data());
    return ended_ ? Status() : status;
  }

  Status ExpandChunk() {
    constexpr size_t kMaxRatio = 255;
    HB_TRY(TakeExactly(sizeof(uint32_t)));
    const size_t size = LoadBig<uint32_t>(chunk_.data());
    if (size > kMaxChunkSize) return packed_.Damaged("not Hadoop's blocks");
    HB_TRY(TakeExactly(size));
    const size_t room = std::min({block_left_, kMaxRatio * size, kMaxChunkSize});
    char* const to = raw_.Resize(room);
    size_t count = 0;
    if (!is_snappy_) {
      count = std::max(0, LZ4_decompress_safe(chunk_.data(), to, static_cast<int>(size),
                                              static_cast<int>(room)));
    } else if (!snappy::GetUncompressedLength(chunk_.data(), size, &count) || count > room ||
               !snappy::RawUncompress(chunk_.data(), size, to)) {
      count = 0;
    }
    if (count == 0) return packed_.Damaged("a block does not decompress");
    block_left_ -= count;
    ready_ = {to, count};
    return {};
  }

  Packed packed_;
  bool is_snappy_;
  size_t block_left_ = 0;
  Buffer chunk_;
  Buffer raw_;
  std::string_view ready_;
  bool ended_ = false;
};

struct LibArchive : SharedLibrary {
  LibArchive() : SharedLibrary("libarchive.so.13", "libarchive13", HB_SPARE("libarchive.so.13")) {}

  HB_IMPORT(archive_read_new);
  HB_IMPORT(archive_read_free);
  HB_IMPORT(archive_read_support_filter_by_code);
  HB_IMPORT(archive_read_support_format_raw);
  HB_IMPORT(archive_read_support_format_empty);
  HB_IMPORT(archive_read_open);
  HB_IMPORT(archive_read_next_header);
  HB_IMPORT(archive_read_data);
  HB_IMPORT(archive_filter_code);
  HB_IMPORT(archive_filter_bytes);
  HB_IMPORT(archive_error_string);
};

// Decompresses zstd, bzip2, xz and framed lz4 through libarchive.
class ArchiveStream final : public InputStream {
 public:
  ArchiveStream(const LibArchive& library, Packed packed, int filter)
      : library_(library),
        packed_(std::move(packed)),
        filter_(filter),
        archive_(nullptr, library.archive_read_free) {}

  Result<size_t> Read(std::span<char> to) override {
    size_t done = 0;
    while (done < to.size() && !ended_) {
      HB_ASSIGN(const bool has_data, archive_ == nullptr ? Open() : true);
      const la_ssize_t count =
          has_data ? library_.archive_read_data(archive_.get(), &to[done], to.size() - done) : 0;
      if (count < 0) return Failure();
      if (count == 0) HB_TRY(Close());
      done += count;
    }
    return done;
  }

 private:
  // Returns false if the stream is empty.
  Result<bool> Open() {
    archive_.reset(library_.archive_read_new());
    if (archive_ == nullptr) return OutOfMemoryError();
    supplied_ = 0;
    library_.archive_read_support_filter_by_code(archive_.get(), filter_);
    library_.archive_read_support_format_raw(archive_.get());
    library_.archive_read_support_format_empty(archive_.get());
    if (library_.archive_read_open(archive_.get(), this, nullptr, Supply, nullptr) != ARCHIVE_OK)
      return Failure();
    if (library_.archive_filter_code(archive_.get(), 0) != filter_)
      return packed_.Damaged("in a header");
    archive_entry* entry = nullptr;
    const int code = library_.archive_read_next_header(archive_.get(), &entry);
    if (code != ARCHIVE_OK && code != ARCHIVE_EOF) return Failure();
    return code == ARCHIVE_OK;
  }

  // libarchive stops, without a word, at an empty member or at bytes that it does not know.
  Status Close() {
    const auto used = static_cast<uint64_t>(library_.archive_filter_bytes(archive_.get(), -1));
    archive_.reset();
    if (used == 0 || !packed_.Rewind(supplied_ - used))
      return packed_.Damaged("between two members");
    HB_ASSIGN(const std::span<char> rest, packed_.Next());
    packed_.Rewind(rest.size());
    ended_ = rest.empty();
    return {};
  }

  static la_ssize_t Supply(archive* /*archive*/, void* stream, const void** bytes) {
    auto& self = *static_cast<ArchiveStream*>(stream);
    const Result<std::span<char>> more = self.packed_.Next();
    self.error_ = more.status();
    if (!more.ok()) return -1;
    *bytes = more->data();
    self.supplied_ += more->size();
    return std::ssize(*more);
  }

  Status Failure() const {
    const char* reason = library_.archive_error_string(archive_.get());
    return error_.ok() ? packed_.Damaged(reason == nullptr ? "it ends early" : reason) : error_;
  }

  const LibArchive& library_;
  Packed packed_;
  int filter_;
  uint64_t supplied_ = 0;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  Status error_;
  bool ended_ = false;
};

}  // namespace

bool IsCompressed(std::string_view head, std::string_view name) {
  return CompressorOf(head) != nullptr || (!head.empty() && HasHadoopEnding(name));
}

Result<std::unique_ptr<InputStream>> Decompress(std::unique_ptr<InputStream> stream,
                                                std::string_view head, const std::string& name) {
  Packed packed(std::move(stream), name);
  if (CompressorOf(head) == nullptr) {
    const std::string lower = ToLower(name);
    if (lower.ends_with(".deflate"))
      return std::make_unique<InflatedStream>(std::move(packed), ISAL_ZLIB);
    return std::make_unique<HadoopBlockStream>(std::move(packed), lower.ends_with(".snappy"));
  }
  const int filter = CompressorOf(head)->filter;
  if (filter == ARCHIVE_FILTER_GZIP)
    return std::make_unique<InflatedStream>(std::move(packed), ISAL_GZIP);
  HB_ASSIGN(const LibArchive* library, SharedLibrary::Get<LibArchive>().Within(name));
  return std::make_unique<ArchiveStream>(*library, std::move(packed), filter);
}

std::string UncompressedName(std::string_view path) {
  const std::string name = ToLower(path);
  const auto ends_so = [&](const Compressor& one) { return name.ends_with(one.ending); };
  return std::ranges::any_of(kCompressors, ends_so) || HasHadoopEnding(name)
             ? name.substr(0, name.rfind('.'))
             : name;
}

}  // namespace hbulk
