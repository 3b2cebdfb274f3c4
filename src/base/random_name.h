#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <random>
#include <string>

namespace hbulk {

inline uint64_t RandomNumber() {
  static thread_local std::random_device device;
  return uint64_t{device()} << 32 | device();
}

// 32 hex digits, which HBase also takes as the name of a store file.
inline std::string RandomName() {
  return fmt::format("{:016x}{:016x}", RandomNumber(), RandomNumber());
}

}  // namespace hbulk
