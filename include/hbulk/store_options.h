#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "hbulk/file_options.h"

namespace hbulk {

// Overrides for a family's FileOptions. A member that is not set changes nothing.
struct FileChoices {
  std::optional<Compression> compression;
  std::optional<int> level;
  std::optional<Encoding> encoding;
  std::optional<Bloom> bloom;
  std::optional<size_t> block_size;
  std::optional<size_t> index_block_size;
};

// Decides the FileOptions of each family.
struct FileSettings {
  FileChoices all;
  std::map<std::string, FileChoices, std::less<>> families;  // By family; overrides `all`.

  // If the files are for a table: the options of each of its families, or the reason why hbulk
  // cannot write that family's files.
  std::map<std::string, Result<FileOptions>, std::less<>> table;

  // Returns the family's options, checked. They start from the family's entry in `table`, or from
  // `base` if there is no table; `all` and then `families` override them. Fails if there is a table
  // and it lacks the family.
  Result<FileOptions> For(std::string_view family, FileOptions base = {}) const;
};

inline constexpr size_t kMaxRegions = 1000000;

// Where files are cut. Set at most one of `count`, `bytes_each` and `splits`; with none, there is
// one region.
struct RegionOptions {
  size_t count = 0;         // The number of regions, equal in size by a sample of the rows.
  uint64_t bytes_each = 0;  // Makes as many regions as needed for this many bytes of cells in each.
  std::vector<std::string> splits;  // The start keys of all regions but the first, in any order.
  // A file ends between rows once it holds this many bytes of cells, counted before encoding and
  // compression.
  uint64_t max_file_size = uint64_t{10} << 30;
};

}  // namespace hbulk
