#include "hfile/codec.h"

#include <libdeflate.h>
#include <lz4.h>
#include <lz4hc.h>
#include <snappy.h>
#include <zstd.h>

#include "base/byte_reader.h"
#include "base/errors.h"
#include "hfile/matches/match_writers.h"

namespace hbulk {
namespace {

// The largest raw chunk that every Hadoop and HBase codec class reads with its default buffer.
constexpr size_t kMaxChunkSize = 218422;

// Level 6, which HBase uses, makes files 3% smaller and takes 30% longer.
constexpr int kDefaultGzipLevel = 5;
constexpr int kDefaultZstdLevel = 3;

// How far each format can expand. A block that claims more is refused before memory is set aside.
size_t MaxRatio(Compression compression) {
  switch (compression) {
    case Compression::kNone:
      return 1;
    case Compression::kSnappy:
      return 22;
    case Compression::kLz4:
      return 255;
    case Compression::kGzip:
      return 1032;
    default:
      return 32768;
  }
}

// A library's context, made on first use.
template <typename T, typename D>
T* Lazy(std::unique_ptr<T, D>& context, const auto& create) {
  if (context == nullptr) context.reset(create());
  if (context == nullptr) throw std::bad_alloc();
  return context.get();
}

// Appends `raw` in Hadoop's framing. `append_chunk` appends one chunk's compressed bytes.
std::string_view Frame(std::string_view raw, Buffer& out, const auto& append_chunk) {
  out.AppendBig<uint32_t>(raw.size());
  for (size_t at = 0; at < raw.size(); at += kMaxChunkSize) {
    out.Extend(4);
    const size_t start = out.size();
    append_chunk(raw.substr(at, kMaxChunkSize));
    PutBig<uint32_t>(&out[start - 4], out.size() - start);
  }
  return out.view();
}

}  // namespace

class Codec::Libraries {
  template <auto kFree>
  struct Deleter {
    void operator()(auto* context) const { kFree(context); }
  };

 public:
  void AppendChunk(Compression compression, std::optional<int> level, std::string_view raw,
                   Buffer& out) {
    // Snappy's bound is the loosest of the four, but for their few bytes of header.
    const size_t room = snappy::MaxCompressedLength(raw.size()) + kKiB;
    char* to = out.Room(room);
    size_t size = 0;
    if (compression == Compression::kSnappy) {
      snappy::RawCompress(raw.data(), raw.size(), to, &size);
    } else if (compression == Compression::kLz4) {
      const auto raw_size = static_cast<int>(raw.size());
      size = level.value_or(1) == 1
                 ? LZ4_compress_default(raw.data(), to, raw_size, static_cast<int>(room))
                 : LZ4_compress_HC(raw.data(), to, raw_size, static_cast<int>(room), *level);
    } else if (compression == Compression::kGzip) {
      size = libdeflate_gzip_compress(Deflater(level.value_or(kDefaultGzipLevel)), raw.data(),
                                      raw.size(), to, room);
    } else {
      size = ZSTD_compressCCtx(Lazy(zstd_compressor_, ZSTD_createCCtx), to, room, raw.data(),
                               raw.size(), level.value_or(kDefaultZstdLevel));
    }
    // With this much room, only a failed allocation makes a library give up.
    if (size == 0 || size > room) throw std::bad_alloc();
    out.SetEnd(to + size);
  }

  // Returns the number of bytes written to `to`, or nothing if the chunk is damaged or too large.
  std::optional<size_t> ExpandChunk(Compression compression, std::string_view chunk,
                                    std::span<char> to) {
    size_t size = 0;
    bool ok = false;
    if (compression == Compression::kSnappy) {
      ok = snappy::GetUncompressedLength(chunk.data(), chunk.size(), &size) && size <= to.size() &&
           snappy::RawUncompress(chunk.data(), chunk.size(), to.data());
    } else if (compression == Compression::kLz4) {
      const int count = LZ4_decompress_safe(chunk.data(), to.data(), static_cast<int>(chunk.size()),
                                            static_cast<int>(to.size()));
      ok = count >= 0;
      size = count;
    } else if (compression == Compression::kGzip) {
      ok = libdeflate_gzip_decompress(Lazy(inflater_, libdeflate_alloc_decompressor), chunk.data(),
                                      chunk.size(), to.data(), to.size(),
                                      &size) == LIBDEFLATE_SUCCESS;
    } else {
      size = ZSTD_decompressDCtx(Lazy(zstd_decompressor_, ZSTD_createDCtx), to.data(), to.size(),
                                 chunk.data(), chunk.size());
      ok = ZSTD_isError(size) == 0;
    }
    return ok ? std::optional(size) : std::nullopt;
  }

  bool ExpandFramed(Compression compression, std::string_view stored, std::span<char> to) {
    ByteReader frames(stored);
    while (!frames.done()) {
      const auto total = frames.Big<uint32_t>();
      if (total > to.size()) return false;
      for (std::span<char> rest = to.first(total); !rest.empty();) {
        const std::string_view chunk = frames.Bytes(frames.Big<uint32_t>());
        const std::optional<size_t> size = ExpandChunk(compression, chunk, rest);
        if (!frames.ok() || !size) return false;
        rest = rest.subspan(*size);
      }
      to = to.subspan(total);
    }
    return frames.ok() && to.empty();
  }

 private:
  libdeflate_compressor* Deflater(int level) {
    if (std::exchange(deflater_level_, level) != level) deflater_.reset();
    return Lazy(deflater_, [&] { return libdeflate_alloc_compressor(level); });
  }

  int deflater_level_ = 0;
  std::unique_ptr<libdeflate_compressor, Deleter<libdeflate_free_compressor>> deflater_;
  std::unique_ptr<libdeflate_decompressor, Deleter<libdeflate_free_decompressor>> inflater_;
  std::unique_ptr<ZSTD_CCtx, Deleter<ZSTD_freeCCtx>> zstd_compressor_;
  std::unique_ptr<ZSTD_DCtx, Deleter<ZSTD_freeDCtx>> zstd_decompressor_;
};

Codec::Codec() : libraries_(std::make_unique<Libraries>()) {}
Codec::Codec(Codec&&) noexcept = default;
Codec& Codec::operator=(Codec&&) noexcept = default;
Codec::~Codec() = default;

std::string_view Codec::Compress(Compression compression, std::optional<int> level,
                                 std::string_view raw, Buffer& storage) {
  if (compression == Compression::kNone) return raw;
  storage.Clear();
  if (compression == Compression::kGzip || compression == Compression::kZstdHadoop) {
    libraries_->AppendChunk(compression, level, raw, storage);
    return storage.view();
  }
  return Frame(raw, storage, [&](std::string_view chunk) {
    libraries_->AppendChunk(compression, level, chunk, storage);
  });
}

bool Codec::CanGuide(Compression compression, size_t raw_size) {
  // A gzip member is not cut into chunks, and its matches would take several times its memory.
  return compression == Compression::kSnappy || compression == Compression::kLz4 ||
         (compression == Compression::kGzip && raw_size <= kMaxChunkSize);
}

std::string_view Codec::CompressGuided(Compression compression, const EncodedCells& block,
                                       Effort effort, Buffer& storage) {
  storage.Clear();
  if (compression == Compression::kGzip) {
    AppendGzip(block.payload, finder_.Find(block, block.payload, {effort, kGzipWindow}), storage);
    return storage.view();
  }
  const auto append = compression == Compression::kSnappy ? AppendSnappy : AppendLz4;
  return Frame(block.payload, storage, [&](std::string_view chunk) {
    append(chunk, finder_.Find(block, chunk, {effort}), storage);
  });
}

Status Codec::Decompress(Compression compression, std::string_view stored, size_t raw_size,
                         Buffer& raw) {
  if (raw_size > stored.size() * MaxRatio(compression)) {
    return CorruptError("{} stored bytes cannot hold {} bytes", stored.size(), raw_size);
  }
  const std::span<char> to(raw.Resize(raw_size), raw_size);
  bool ok = false;
  if (compression == Compression::kNone || stored.empty()) {
    ok = stored.size() == raw_size;
    if (ok) PutBytes(to.data(), stored);
  } else if (compression == Compression::kGzip ||
             (IsZstd(compression) && stored.starts_with(kZstdMagic))) {
    // Read as a raw size, that magic number would be over the limit for a block.
    ok = libraries_->ExpandChunk(compression, stored, to) == raw_size;
  } else {
    ok = libraries_->ExpandFramed(compression, stored, to);
  }
  return ok ? Status() : CorruptError("the {} data does not decompress", HBaseName(compression));
}

}  // namespace hbulk
