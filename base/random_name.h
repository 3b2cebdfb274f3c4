#pragma once

#include <cstdint>
#include <random>
#include <string>

#include "base/format.h"

namespace hbulk {

inline uint64_t RandomNumber() {
  static thread_local std::random_device device;
  return uint64_t{device()} << 32 | device();
}

// 32 hex digits, which HBase also takes as the name of a store file.
inline std::string RandomName() {
  return StrFormat("{:016x}{:016x}", RandomNumber(), RandomNumber());
}

}  // namespace hbulk
