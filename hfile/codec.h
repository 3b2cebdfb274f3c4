// Block compression. GZ is one gzip member, and Hadoop's zstd is a bare zstd stream. Snappy, LZ4
// and HBase's zstd use Hadoop's framing, with big-endian integers:
//
//   u32 total raw size | (u32 size | one independently compressed chunk)...
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "base/buffer.h"
#include "hbulk/file_options.h"
#include "hfile/matches/match_finder.h"

namespace hbulk {

inline constexpr std::string_view kZstdMagic = "\x28\xB5\x2F\xFD";

// Keeps each library's working memory from one block to the next. Not thread-safe.
class Codec {
 public:
  Codec();
  Codec(Codec&&) noexcept;
  Codec& operator=(Codec&&) noexcept;
  ~Codec();

  // Returns the stored form of `raw`: a view of `storage`, or `raw` itself under kNone. The result
  // depends on the arguments alone.
  std::string_view Compress(Compression compression, std::optional<int> level, std::string_view raw,
                            Buffer& storage);

  // Whether CompressGuided takes a payload of this size. Zstd's entropy coder takes so much of its
  // time that guiding it gains little.
  static bool CanGuide(Compression compression, size_t raw_size);

  // As Compress, but the matches come from the block's structure instead of the codec's library.
  // That is several times faster, and the result may be smaller or larger. Requires CanGuide.
  std::string_view CompressGuided(Compression compression, const EncodedCells& block, Effort effort,
                                  Buffer& storage);

  // Fails unless `stored` expands to exactly `raw_size` bytes. Takes zstd in either framing.
  Status Decompress(Compression compression, std::string_view stored, size_t raw_size, Buffer& raw);

 private:
  class Libraries;
  std::unique_ptr<Libraries> libraries_;
  MatchFinder finder_;
};

}  // namespace hbulk
