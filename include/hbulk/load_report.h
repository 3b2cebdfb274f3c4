#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace hbulk {

// What one run of a load did.
struct LoadReport {
  uint64_t regions = 0;    // That were given files.
  uint64_t files = 0;      // That they were given.
  uint64_t files_cut = 0;  // That first had to be cut or merged.
  uint64_t bytes_uploaded = 0;
  uint64_t retries = 0;  // Calls that did not succeed, and were settled.
  std::set<std::string> notes;

  struct Seconds {
    double cut = 0;
    double upload = 0;
    double commit = 0;
  };
  Seconds seconds;
};

}  // namespace hbulk
