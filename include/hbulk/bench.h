// Measures write throughput: of making files with each setting, and of getting cells into a
// cluster.
#pragma once

#include "hbulk/build.h"
#include "hbulk/file.h"

namespace hbulk {

enum class KeyOrder : uint8_t { kRandom, kSorted, kReversed };

// Made-up records, each with a key of its own. The bytes depend on these options alone.
struct GeneratorOptions {
  uint64_t rows = 1000000;
  // With either of these, the values are words and noise. With neither, they are the eight short
  // fields of an order.
  size_t columns = 0;
  size_t value_size = 0;
  KeyOrder key_order = KeyOrder::kRandom;
  double skew = 0;  // Above zero, keys crowd at the low end: the lowest 2^-(1 + skew) has half.
  size_t key_prefix = 0;  // Bytes that all keys start with.
  bool csv = false;       // Else TSV. In CSV, half of the orders have a field that needs quotes.
  uint64_t seed = 1;
};

Status GenerateRecords(const GeneratorOptions& options, OutputStream& out);
// In the words of --columns.
std::string GeneratedColumns(const GeneratorOptions& options);

struct BenchOptions {
  // Without an input, records are generated. A codec or an encoding that the settings name is the
  // only one tried. Files go under the resources' temporary directory, by default the current one.
  BuildOptions build;
  GeneratorOptions generator;
  std::string name_space = "default";  // For the tables that it makes and drops.
};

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
  std::vector<std::pair<std::string, double>> batch_milliseconds;  // Of Puts, by percentile.
};

// Leaves nothing behind, here or on the cluster, even if interrupted. It resets the process's
// record of its peak memory.
Result<std::vector<BenchResult>> Bench(const BenchOptions& options);

}  // namespace hbulk
