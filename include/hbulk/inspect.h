#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "hbulk/cluster_options.h"
#include "hbulk/resources.h"

namespace hbulk {

struct InspectOptions {
  std::vector<std::string> paths;  // HFiles, or directories of them.
  bool stats = false;              // Also read every cell.
  Resources resources;
  ClusterOptions cluster;  // For hdfs:// paths.
};

// What a file says of itself, without its data blocks being read.
struct FileReport {
  struct Filter {
    std::string type;
    uint64_t keys = 0;
    uint64_t capacity = 0;
    uint64_t bytes = 0;
    uint64_t chunks = 0;
    uint32_t hashes = 0;
  };

  std::string path;
  uint64_t size = 0;
  uint64_t uncompressed_size = 0;
  uint64_t cells = 0;
  std::string version;
  std::string comparator;
  std::string compression;
  std::string encoding;
  // Empty if there are no cells.
  std::string family;
  std::string first_row;
  std::string last_row;
  std::optional<std::array<int64_t, 2>> time_range;  // Starts at zero if a marker reaches back.
  uint32_t index_levels = 0;
  uint64_t root_index_entries = 0;
  uint64_t index_bytes = 0;
  std::optional<Filter> bloom;
  std::optional<Filter> delete_family_bloom;
  std::map<std::string, int64_t> offsets;  // From the trailer.
  std::vector<std::string> meta_blocks;
  std::map<std::string, std::string> file_info;  // Numbers in decimal, and other bytes escaped.
};

struct CellReport {
  // Element 0 counts sizes of zero, and element n those from 2^(n-1) to 2^n - 1.
  using Histogram = std::array<uint64_t, 33>;

  struct Row {
    std::string row;
    uint64_t cells = 0;
    uint64_t bytes = 0;
  };

  uint64_t rows = 0;
  uint64_t cells = 0;
  uint64_t markers = 0;
  Histogram key_sizes{};
  Histogram value_sizes{};
  std::vector<Row> largest_rows;  // Ten at most, the largest first, across all the files.
};

struct InspectSummary {
  std::vector<FileReport> files;    // By family, then by row.
  std::vector<std::string> splits;  // If the one path is an output directory that has them.
  std::optional<CellReport> stats;
};

Result<InspectSummary> Inspect(const InspectOptions& options);

}  // namespace hbulk
