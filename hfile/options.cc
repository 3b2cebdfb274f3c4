#include "hbulk/file_options.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/text.h"
#include "hbulk/cell.h"

namespace hbulk {
namespace {

template <typename T>
struct Name {
  T value;
  std::string_view ours;
  std::string_view hbase;
};

constexpr auto kCompressions = std::to_array<Name<Compression>>({
    {Compression::kNone, "none", "NONE"},
    {Compression::kGzip, "gz", "GZ"},
    {Compression::kSnappy, "snappy", "SNAPPY"},
    {Compression::kLz4, "lz4", "LZ4"},
    {Compression::kZstd, "zstd", "ZSTD"},
    {Compression::kZstdHadoop, "zstd-hadoop", "ZSTD"},
});

constexpr auto kEncodings = std::to_array<Name<Encoding>>({
    {Encoding::kNone, "none", "NONE"},
    {Encoding::kPrefix, "prefix", "PREFIX"},
    {Encoding::kDiff, "diff", "DIFF"},
    {Encoding::kFastDiff, "fast_diff", "FAST_DIFF"},
    {Encoding::kRowIndexV1, "row_index_v1", "ROW_INDEX_V1"},
});

constexpr auto kBlooms = std::to_array<Name<Bloom::Kind>>({
    {Bloom::Kind::kNone, "none", "NONE"},
    {Bloom::Kind::kRow, "row", "ROW"},
    {Bloom::Kind::kRowColumn, "rowcol", "ROWCOL"},
    {Bloom::Kind::kRowPrefix, "rowprefix", "ROWPREFIX_FIXED_LENGTH"},
});

template <typename T, size_t kCount>
Result<T> Find(const std::array<Name<T>, kCount>& names, std::string_view what,
               std::string_view word) {
  const std::string lower = ToLower(word);
  std::vector<std::string> choices;
  for (const Name<T>& name : names) {
    if (lower == name.ours || lower == ToLower(name.hbase)) return name.value;
    choices.emplace_back(name.ours);
  }
  return UsageError("hbulk has no {} named {}; choose from {}", what, Quote(word),
                    Join(choices, ", "));
}

template <typename T, size_t kCount>
const Name<T>& NameIn(const std::array<Name<T>, kCount>& names, T value) {
  return *std::ranges::find(names, value, &Name<T>::value);
}

Status CheckLevel(Compression compression, int level) {
  if (compression == Compression::kNone || compression == Compression::kSnappy) {
    return UsageError("compression {} has no levels; leave out --level", HBaseName(compression));
  }
  const auto [low, high] = IsZstd(compression) ? std::pair(-7, 22) : std::pair(1, 12);
  if (level >= low && level <= high) return {};
  return UsageError("{} has no level {}; choose from {} to {}", HBaseName(compression), level, low,
                    high);
}

}  // namespace

Status CheckFileOptions(const FileOptions& options) {
  for (const size_t size : {options.block_size, options.index_block_size}) {
    if (size < 1 || size > 16 * kMiB) {
      return UsageError("a block size of {} is out of range; give at most 16M", FormatSize(size));
    }
  }
  if (options.bloom.kind == Bloom::Kind::kRowPrefix &&
      (options.bloom.prefix_size < 1 || options.bloom.prefix_size > kMaxRowSize)) {
    return UsageError("a row prefix bloom needs a length from 1 to {}, as in rowprefix:8",
                      kMaxRowSize);
  }
  return options.level ? CheckLevel(options.compression, *options.level) : Status();
}

Result<Compression> ParseCompression(std::string_view name) {
  return Find(kCompressions, "compression", name);
}

Result<Encoding> ParseEncoding(std::string_view name) { return Find(kEncodings, "encoding", name); }

Result<Bloom> ParseBloom(std::string_view name) {
  const size_t colon = name.find(':');
  Bloom bloom;
  HB_ASSIGN(bloom.kind, Find(kBlooms, "bloom filter", name.substr(0, colon)));
  if (colon == std::string_view::npos) return bloom;
  if (bloom.kind != Bloom::Kind::kRowPrefix) return UsageError("only rowprefix takes a length");
  bloom.prefix_size = ParseInteger<uint32_t>(name.substr(colon + 1)).value_or(0);
  return bloom;
}

std::string OptionName(Compression compression) {
  return std::string(NameIn(kCompressions, compression).ours);
}
std::string OptionName(Encoding encoding) { return std::string(NameIn(kEncodings, encoding).ours); }

std::string OptionName(Bloom bloom) {
  const std::string name(NameIn(kBlooms, bloom.kind).ours);
  return bloom.kind == Bloom::Kind::kRowPrefix ? StrFormat("{}:{}", name, bloom.prefix_size) : name;
}

std::string_view HBaseName(Compression compression) {
  return NameIn(kCompressions, compression).hbase;
}
std::string_view HBaseName(Encoding encoding) { return NameIn(kEncodings, encoding).hbase; }
std::string_view HBaseName(Bloom::Kind kind) { return NameIn(kBlooms, kind).hbase; }

}  // namespace hbulk
