// The settings of a column family that shape its files. The defaults are HBase's.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "hbulk/status.h"

namespace hbulk {

enum class Compression : uint8_t {
  kNone,
  kGzip,
  kSnappy,
  kLz4,
  kZstd,        // For clusters that use HBase's own codec classes (hbase-compression-zstd).
  kZstdHadoop,  // For clusters that use Hadoop's ZStandardCodec. The two do not read each other.
};

constexpr bool IsZstd(Compression compression) {
  return compression == Compression::kZstd || compression == Compression::kZstdHadoop;
}

// HBase's DataBlockEncoding. The values are the ids that a file stores.
enum class Encoding : uint8_t { kNone = 0, kPrefix = 2, kDiff = 3, kFastDiff = 4, kRowIndexV1 = 7 };

// HBase's BloomType, with the prefix length that ROWPREFIX_FIXED_LENGTH needs.
struct Bloom {
  enum class Kind : uint8_t { kNone, kRow, kRowColumn, kRowPrefix };

  Kind kind = Kind::kRow;
  uint32_t prefix_size = 0;  // For kRowPrefix.

  bool operator==(const Bloom&) const = default;
};

struct FileOptions {
  Compression compression = Compression::kNone;
  std::optional<int> level;  // gz and lz4 take 1 to 12, zstd -7 to 22.
  Encoding encoding = Encoding::kNone;
  Bloom bloom;
  size_t block_size = 65536;
  size_t index_block_size = 131072;
};

Status CheckFileOptions(const FileOptions& options);

// Which optional fields every cell of a file carries.
struct CellLayout {
  bool tags = false;
  bool sequence_ids = false;

  bool operator==(const CellLayout&) const = default;
};

// The parsers take the command line's names and HBase's, in any letter case.
Result<Compression> ParseCompression(std::string_view name);
Result<Encoding> ParseEncoding(std::string_view name);
Result<Bloom> ParseBloom(std::string_view name);

// Returns the command line's name for a setting.
std::string OptionName(Compression compression);
std::string OptionName(Encoding encoding);
std::string OptionName(Bloom bloom);

// Returns HBase's name for a setting. Both kinds of zstd have the same name.
std::string_view HBaseName(Compression compression);
std::string_view HBaseName(Encoding encoding);
std::string_view HBaseName(Bloom::Kind kind);

}  // namespace hbulk
