#pragma once

#include <cstddef>
#include <string>

#include "hbulk/status.h"

namespace hbulk {

// The memory, threads and disk that a job may use. They never change its output.
struct Resources {
  // Bytes for all of a job's buffers; 32 MiB at least. Zero means half of what the machine or the
  // control group allows, but no more than a third of `ulimit -v`.
  size_t memory = 0;
  // Zero means one for each processor that the affinity mask and the control group allow.
  size_t threads = 0;
  // Where sorted runs go when the records do not fit in memory. Empty means beside the output.
  std::string tmp_dir;
  // Compresses the sorted runs with LZ4, which about halves them but is slower on a fast disk.
  bool compress_spills = false;

  // The temporary directory for a job that has no local output directory.
  std::string TmpDirOrHere() const { return tmp_dir.empty() ? "." : tmp_dir; }
  Resources WithMemory(size_t bytes) const { return {bytes, threads, tmp_dir, compress_spills}; }
};

// Checks `resources` and fills in the defaults of memory and threads. A small budget lowers the
// thread count, since each thread needs buffers.
Result<Resources> ResolveResources(Resources resources);

}  // namespace hbulk
