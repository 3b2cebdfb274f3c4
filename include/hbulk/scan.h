#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "hbulk/cluster_options.h"
#include "hbulk/file.h"
#include "hbulk/input_options.h"
#include "hbulk/resources.h"

namespace hbulk {

enum class ScanFormat : uint8_t {
  kCells,     // One cell on each line, in tab-separated fields. Build reads this format.
  kCellRows,  // One row for each cell, in the Parquet, ORC or Arrow that ScanOptions::text names.
  kShell,     // As HBase's shell prints a scan.
  kRecords,   // One record for each row, shaped by ScanOptions::text and ScanOptions::mapping.
  kCount,     // Only the number of rows.
};

struct ScanOptions {
  std::vector<std::string> paths;  // HFiles, or directories of them.
  std::string table;               // A live table, as an alternative to `paths`.
  bool raw = false;                // Shows every stored cell, including delete markers.
  uint32_t versions = 1;           // How many versions of each column to show, unless `raw`.

  // Reads a running HBase's directory even if its memstores hold rows that are not flushed yet.
  bool flushed_only = false;
  // The time, in milliseconds, at which the TTLs of cells in files are judged. The default is the
  // present.
  std::optional<int64_t> now;

  // A row is shown only if it meets every condition that is set.
  std::optional<std::string> row;
  std::string start_row;
  std::string stop_row;  // Not included.
  std::string prefix;
  uint64_t max_rows = UINT64_MAX;

  ScanFormat format = ScanFormat::kCells;
  TextOptions text;
  MappingOptions mapping;
  Resources resources;
  std::function<void(std::string_view)> warn;  // Called if the mapping is probably mistaken.
  ClusterOptions cluster;                      // For hdfs:// paths, and for `table`.
  std::stop_token stop;  // Stops this job alone, as RequestInterrupt stops every job.

  // A snapshot, as an alternative to HFiles. It is under the one path, or else in HBase's root.
  std::string snapshot;

  // A table may remember its mapping. If `mapping` has neither columns nor a schema, then `row` and
  // `prefix` are written as the key's fields are, and records take the table's mapping. `stored`
  // turns both off.
  bool stored = false;
  // Makes records in the format of `text` if the table's mapping is taken, whatever `format` says.
  bool prefer_records = false;
};

// Prints the cells of the table, or of the files as one ordered table.
Status Scan(const ScanOptions& options, OutputStream& out);

// As Scan, into a local or hdfs:// file that appears whole or not at all.
Status ScanToFile(const ScanOptions& options, const std::string& path, bool overwrite = false);

}  // namespace hbulk
