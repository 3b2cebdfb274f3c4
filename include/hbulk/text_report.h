// What a job made of its text, for the summary.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hbulk {

struct TextReport {
  struct Layout {
    bool operator==(const Layout&) const = default;

    std::string format;     // In the words of --format.
    std::string delimiter;  // Empty for JSON and cells.
    std::string quote;      // Empty if quotes are data.
    std::string header;     // As written, or empty if there is none.
  };

  // Every line is the first of a record, or is counted in one of the members after `read`.
  struct Lines {
    uint64_t read = 0;
    uint64_t continued = 0;  // The later lines of records that have several.
    uint64_t headers = 0;
    uint64_t titles = 0;
    uint64_t skipped = 0;  // By --skip-lines.
    uint64_t blank = 0;
  };

  // Each list holds the first few.
  static constexpr size_t kListed = 5;

  Lines lines;
  std::vector<Layout> layouts;  // No two are equal.
  std::vector<std::string> titles;
  std::vector<std::string> hidden_paths;  // Left out of directories for their names.
  uint64_t hidden_count = 0;
};

}  // namespace hbulk
