#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "hbulk/cluster_options.h"
#include "hbulk/region_load.h"
#include "hbulk/resources.h"

namespace hbulk {

struct InspectOptions {
  std::vector<std::string> paths;  // HFiles, or directories of them.
  bool stats = false;              // Also read every cell.
  Resources resources;
  ClusterOptions cluster;  // For hdfs:// paths, and for `table`.
  // A snapshot, as an alternative to HFiles. It is under the one path, or else in HBase's root.
  std::string snapshot;
  std::string table;  // Reports the regions of this live table, and no files.
};

// The metadata of one HFile, which is read without its data blocks.
struct FileReport {
  // A bloom filter.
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
  // The family and the rows are empty if the file has no cells.
  std::string family;
  std::string first_row;
  std::string last_row;
  // The lowest and highest timestamp. The lowest is zero if a delete marker covers all earlier
  // versions.
  std::optional<std::array<int64_t, 2>> time_range;
  uint32_t index_levels = 0;
  uint64_t root_index_entries = 0;
  uint64_t index_bytes = 0;
  std::optional<Filter> bloom;
  std::optional<Filter> delete_family_bloom;
  std::map<std::string, int64_t> offsets;  // From the trailer.
  std::vector<std::string> meta_blocks;
  std::map<std::string, std::string> file_info;  // Numbers in decimal, and other bytes escaped.
};

// Statistics from reading every cell.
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
  std::vector<std::string> splits;  // Set if the only path is an output directory with split keys.
  std::optional<CellReport> stats;
  std::vector<RegionLoad> regions;  // Set for a live table.
};

Result<InspectSummary> Inspect(const InspectOptions& options);

}  // namespace hbulk
