#pragma once

#include <cstdint>
#include <string>

namespace hbulk {

// What a region's server reports of the region. HBase gives sizes in whole MiB.
struct RegionLoad {
  std::string name;
  std::string start_key;
  std::string server;  // HOST:PORT
  uint64_t files = 0;
  uint64_t stored_bytes = 0;
  uint64_t uncompressed_bytes = 0;
  uint64_t memstore_bytes = 0;
  double locality = 0;  // The share of the files' bytes that have a replica on the server's host.
  uint64_t reads = 0;   // Requests since the region was opened.
  uint64_t writes = 0;
};

}  // namespace hbulk
