#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace hbulk {

struct Progress {
  std::string_view phase;  // Such as "reading" or "writing".
  uint64_t done_bytes = 0;
  uint64_t total_bytes = 0;  // Zero when unknown, as on a pipe.
};

// Called often, from any of a job's threads, but never from two at once. May be empty.
using ProgressCallback = std::function<void(const Progress&)>;

}  // namespace hbulk
