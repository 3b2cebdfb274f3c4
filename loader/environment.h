#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "hbase/bulk_load_api.h"
#include "io/file_system.h"
#include "io/net/retry.h"

namespace hbulk {

// Everything that a loader reaches outside its process, apart from the journal.
struct LoadEnvironment {
  BulkLoadApi& hbase;
  // Returns the file system that holds a token's directory.
  std::function<Result<const FileSystem*>(const std::string& token)> file_system_of;
  Clock& clock = Clock::System();
  // With one thread, a load takes the same steps in the same order every time.
  size_t max_threads = SIZE_MAX;
};

}  // namespace hbulk
