// Measures how fast HFiles are written with each setting, and how fast cells get into a cluster.
#pragma once

#include "hbulk/build.h"
#include "hbulk/file.h"

namespace hbulk {

enum class KeyOrder : uint8_t { kRandom, kSorted, kReversed };

// Describes synthetic records, each with a distinct key. The same options give the same bytes.
struct GeneratorOptions {
  uint64_t rows = 1000000;
  // If `columns` or `value_size` is set, the values are words and random digits. If both are zero,
  // each record is a shop order with eight short fields.
  size_t columns = 0;
  size_t value_size = 0;
  KeyOrder key_order = KeyOrder::kRandom;
  // Above zero, keys crowd at the low end: half of them lie in the lowest 2^-(1 + skew) of the
  // range.
  double skew = 0;
  size_t key_prefix = 0;  // The length of a prefix that all keys share.
  bool csv = false;       // CSV in place of TSV. Half of the orders then have a quoted field.
  uint64_t seed = 1;
};

Status GenerateRecords(const GeneratorOptions& options, OutputStream& out);
// Returns the value of --columns that maps the generated records.
std::string GeneratedColumns(const GeneratorOptions& options);

struct BenchOptions {
  // If `build` names no input, records are generated. Every codec is tried with every encoding,
  // unless `build.output.files.all` names one. Files go under the temporary directory of
  // `build.output.resources`, which by default is the current directory.
  BuildOptions build;
  GeneratorOptions generator;
  std::string name_space = "default";  // Holds the tables that Bench creates and drops.
};

// One timed run.
struct BenchResult {
  std::string path;  // "files", "bulk" or "puts".
  Compression compression = Compression::kNone;
  Encoding encoding = Encoding::kNone;
  uint64_t cells = 0;
  uint64_t input_bytes = 0;
  uint64_t output_bytes = 0;
  uint64_t peak_memory = 0;
  double seconds = 0;
  std::vector<std::pair<std::string, double>> phase_seconds;
  // How long a batch of Puts takes, by percentile.
  std::vector<std::pair<std::string, double>> batch_milliseconds;
};

// Leaves no file or table behind, even if interrupted. Resets the kernel's record of this process's
// peak memory (VmHWM).
Result<std::vector<BenchResult>> Bench(const BenchOptions& options);

}  // namespace hbulk
