#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hbulk/cluster_options.h"
#include "hbulk/file.h"
#include "hbulk/input_options.h"
#include "hbulk/resources.h"

namespace hbulk {

enum class ScanFormat : uint8_t {
  kCells,    // A cell a line, in tab-separated fields; Build reads it back.
  kShell,    // As HBase's shell prints a scan.
  kRecords,  // A record a row, as ScanOptions::text and ScanOptions::mapping say.
};

struct ScanOptions {
  std::vector<std::string> paths;  // HFiles, or directories of them.
  std::string table;               // Or a live table.
  bool raw = false;                // Every stored cell, markers too, instead of what a read shows.
  uint32_t versions = 1;           // Of each column, unless `raw`.

  bool flushed_only = false;   // Reads a running HBase's directory though it lacks the latest rows.
  std::optional<int64_t> now;  // For TTLs in files, in milliseconds. By default the present.

  // A row is shown if it meets all of these that are given.
  std::optional<std::string> row;
  std::string start_row;
  std::string stop_row;  // Not included.
  std::string prefix;
  uint64_t max_rows = UINT64_MAX;

  ScanFormat format = ScanFormat::kCells;
  TextOptions text;
  MappingOptions mapping;
  Resources resources;
  std::function<void(std::string_view)> warn;  // Told of a likely mistake in the mapping.
  ClusterOptions cluster;                      // For hdfs:// paths, and for `table`.
};

// Prints the cells of the table, or of the files as one ordered table.
Status Scan(const ScanOptions& options, OutputStream& out);

}  // namespace hbulk
