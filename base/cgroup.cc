#include "base/cgroup.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "base/bytes.h"
#include "base/text.h"

namespace hbulk {
namespace {

// Zero for a missing file and for "max" and "-1", which mean no limit.
size_t ReadNumber(const std::filesystem::path& path, int word = 0) {
  std::ifstream file(path);
  std::string text;
  for (int i = 0; i <= word; ++i) file >> text;
  return ParseInteger<size_t>(text).value_or(0);
}

void Tighten(const std::filesystem::path& group, CgroupLimits& limits) {
  const auto limit_processors = [&](size_t quota, size_t period) {
    if (quota == 0 || period == 0) return;
    limits.processors = std::min(limits.processors, DivideUp(quota, period));
  };
  limit_processors(ReadNumber(group / "cpu.max"), ReadNumber(group / "cpu.max", 1));
  limit_processors(ReadNumber(group / "cpu.cfs_quota_us"), ReadNumber(group / "cpu.cfs_period_us"));
  for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    if (const size_t bytes = ReadNumber(group / name)) {
      limits.memory = std::min(limits.memory, bytes);
    }
  }
}

}  // namespace

CgroupLimits ReadCgroupLimits(const std::string& membership, const std::string& mount) {
  CgroupLimits limits;
  std::ifstream lines(membership);
  // Each line is "id:controllers:/path"; the controllers are empty under v2.
  for (std::string line; std::getline(lines, line);) {
    const std::vector<std::string_view> fields = Split(line, ':');
    if (fields.size() < 3) continue;
    const std::string_view controllers = fields[1];
    if (!controllers.empty() && controllers != "memory" && !controllers.starts_with("cpu"))
      continue;
    std::filesystem::path group = std::filesystem::path(mount) / controllers;
    Tighten(group, limits);
    for (const auto& name : std::filesystem::path(fields[2]).relative_path()) {
      Tighten(group /= name, limits);
    }
  }
  return limits;
}

}  // namespace hbulk
