// How a job read its text input, for the summary.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hbulk {

struct TextReport {
  // The way in which a file is written.
  struct Layout {
    bool operator==(const Layout&) const = default;

    std::string format;     // As --format names it.
    std::string delimiter;  // Empty for JSON and cells.
    std::string quote;      // Empty if quotes are data.
    std::string header;     // As written, or empty if there is none.
  };

  // `read` counts all lines. Each line either starts a record or is counted in one other member.
  struct Lines {
    uint64_t read = 0;
    uint64_t continued = 0;  // The later lines of records that have several.
    uint64_t headers = 0;
    uint64_t titles = 0;
    uint64_t skipped = 0;  // By --skip-lines.
    uint64_t blank = 0;
  };

  // Each list below holds only its first `kListed` entries.
  static constexpr size_t kListed = 5;

  Lines lines;
  std::vector<Layout> layouts;  // No two are equal.
  std::vector<std::string> titles;
  std::vector<std::string> hidden_paths;  // Skipped because their names start with '_' or '.'.
  uint64_t hidden_count = 0;
  uint64_t excluded_files = 0;  // Not read, because --where excludes their folders.
};

}  // namespace hbulk
