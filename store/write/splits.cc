#include "store/write/splits.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/text.h"
#include "hbulk/cell.h"
#include "hbulk/store_options.h"
#include "store/write/manifest.h"

namespace hbulk {

Status CheckRegionCount(size_t count) {
  if (count <= kMaxRegions) return {};
  return UsageError("there are more regions than the limit of {}", FormatCount(kMaxRegions));
}

size_t ChooseRegionCount(size_t count, uint64_t bytes_each, uint64_t total_bytes) {
  return count > 0 ? count : std::clamp<size_t>(DivideUp(total_bytes, bytes_each), 1, kMaxRegions);
}

std::string FormatSplits(std::span<const std::string> splits) {
  std::string text;
  for (const std::string& split : splits) text += Escape(split) + "\n";
  return text;
}

Result<std::vector<std::string>> ReadSplits(const FileSystem& files, const std::string& path) {
  HB_ASSIGN(std::string text, ReadSmallFile(files, path, 256 * kMiB));
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  const char newline = !text.contains('\n') ? '\r' : '\n';
  std::vector<std::string> splits;
  size_t number = 0;
  for (std::string_view line : Split(text, newline)) {
    const std::string place = StrFormat("{}, line {}", path, ++number);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.empty()) continue;
    if (line.contains('\0')) {
      return InputError(
          "{}: there is a raw zero byte; save the file as UTF-8, and write such a "
          "byte as \\x00",
          place);
    }
    HB_ASSIGN(splits.emplace_back(), Unescape(line).Within(place));
  }
  return splits;
}

Result<std::vector<std::string>> NormaliseSplits(std::vector<std::string> splits) {
  std::ranges::sort(splits);
  splits.erase(std::ranges::unique(splits).begin(), splits.end());
  HB_TRY(CheckRegionCount(splits.size() + 1));
  for (const std::string& split : splits)
    HB_TRY(CheckRow(split).Within("split key " + Quote(split)));
  return splits;
}

Result<std::vector<std::string>> ReadSplitsOf(const FileSystem& files,
                                              const std::string& directory) {
  const std::string path = StrFormat("{}/{}", directory, Manifest::kSplitsFileName);
  if (!files.Stat(path).ok()) return std::vector<std::string>();
  HB_ASSIGN(std::vector<std::string> splits, ReadSplits(files, path));
  return NormaliseSplits(std::move(splits)).Within(path);
}

size_t RegionOf(std::span<const std::string> splits, std::string_view row) {
  return std::upper_bound(splits.begin(), splits.end(), row) - splits.begin();
}

}  // namespace hbulk
