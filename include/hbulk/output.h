// What the jobs that write an output directory have in common.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hbulk/manifest.h"
#include "hbulk/progress.h"
#include "hbulk/resources.h"
#include "hbulk/store_options.h"
#include "hbulk/text_report.h"

namespace hbulk {

struct OutputOptions {
  std::string directory;
  bool overwrite = false;  // Replaces an earlier output of hbulk, and nothing else.
  bool dry_run = false;    // Does every check, but writes no output.
  RegionOptions regions;
  FileSettings files;
  Resources resources;
  ProgressCallback progress;
  // Told of each file once it is on disk, before the directory is committed. It is called from
  // several threads at once, and the job waits for it.
  std::function<void(const std::string& path)> on_file;
};

// What becomes of two different values for one row, column, timestamp and type. Equal ones merge.
enum class Duplicates : uint8_t { kError, kFirst, kLast };

struct CellPolicy {
  Duplicates duplicates = Duplicates::kError;
  // In milliseconds. For cells that have none, and recorded in each file. By default the job's
  // start. With one given, the same input yields the same bytes.
  std::optional<int64_t> timestamp;
  // A cell of such a family with an older timestamp is refused, as expired. "" stands for every
  // family.
  std::map<std::string, int64_t, std::less<>> expired_before;
  bool any_timestamp = false;  // Takes those, and timestamps that are more than a day ahead.
};

struct BuildSummary {
  // read = written + rejected + merged + without_cells. A record is merged when its first cell
  // repeats another record's.
  struct Records {
    uint64_t read = 0;
    uint64_t written = 0;
    uint64_t rejected = 0;
    uint64_t merged = 0;
    uint64_t without_cells = 0;
    uint64_t altered = 0;  // By being lenient. They count among the others too.
  };

  struct Seconds {
    double read = 0;   // Parsing, and spilling sorted runs.
    double merge = 0;  // Choosing splits, and preparing the last merge.
    double write = 0;  // That merge, and making files.
    double sync = 0;   // Waiting for the disk afterwards.

    // Of the first three, what is done one item at a time, summed over threads, and the least that
    // any number of cores would take.
    double serial = 0;
    double bottleneck = 0;
    double total() const { return read + merge + write + sync; }
  };

  Records records;
  uint64_t cells = 0;
  uint64_t deletes = 0;  // Of those, the markers made for --delete-field and --null-deletes.
  std::vector<std::string> families;  // Even those that got no cells.
  std::vector<OutputFile> files;
  std::vector<std::string> splits;
  bool splits_are_the_tables = false;
  uint64_t input_bytes = 0;
  uint64_t spilled_bytes = 0;
  size_t merge_passes = 0;
  Seconds seconds;
  std::string columns;                     // The mapping used, in the words of --columns.
  std::string key;                         // In the words of --key and --salt, if they were given.
  TextReport text;                         // Empty unless the input is text.
  std::string rejects_path;                // Empty if no record was rejected.
  std::vector<std::string> first_rejects;  // The reasons for the first few.
};

}  // namespace hbulk
