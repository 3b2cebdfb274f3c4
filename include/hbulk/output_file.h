#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace hbulk {

// One HFile of an output directory.
struct OutputFile {
  std::string family;
  std::string hash;  // XXH3 of the content in hex, which is also the file's name.
  size_t region = 0;
  std::string first_row;
  std::string last_row;
  uint64_t cells = 0;
  uint64_t size = 0;
  uint64_t versions = 1;  // The most versions that any column has.

  // The path is relative to the output directory.
  std::string path() const { return family + "/" + hash; }

  bool operator==(const OutputFile&) const = default;
};

}  // namespace hbulk
