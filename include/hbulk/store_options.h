#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "hbulk/file_options.h"

namespace hbulk {

// Changes to a family's FileOptions. What is not set stays as it was.
struct FileChoices {
  std::optional<Compression> compression;
  std::optional<int> level;
  std::optional<Encoding> encoding;
  std::optional<Bloom> bloom;
  std::optional<size_t> block_size;
  std::optional<size_t> index_block_size;
};

struct FileSettings {
  FileChoices all;
  std::map<std::string, FileChoices, std::less<>> families;  // These outrank `all`.

  // If the files are for a table: each of its families' options, or why none can be written.
  std::map<std::string, Result<FileOptions>, std::less<>> table;

  // The family's options, checked. `base` is what holds where neither a choice nor a table says.
  Result<FileOptions> For(std::string_view family, FileOptions base = {}) const;
};

inline constexpr size_t kMaxRegions = 1000000;

// Where files are cut. Give at most one of the first three; with none there is one region.
struct RegionOptions {
  size_t count = 0;         // That many regions of equal size, from a sample of the rows.
  uint64_t bytes_each = 0;  // As many regions as it takes to hold this many bytes of cells each.
  std::vector<std::string> splits;  // The first row of each region but the first, in any order.
  // A file ends between rows once it holds this many bytes of cells, counted before encoding and
  // compression.
  uint64_t max_file_size = uint64_t{10} << 30;
};

}  // namespace hbulk
