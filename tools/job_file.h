#pragma once

#include <string>
#include <vector>

#include "hbulk/status.h"

namespace hbulk {

// One key of a --job file, with its value as the command line would give it.
struct JobSetting {
  std::string key;
  std::vector<std::string> words;  // One for each element, if the value is an array.
  std::string place;               // "FILE, line N"
};

// Parses TOML whose values are strings, numbers, booleans, or arrays of those.
Result<std::vector<JobSetting>> ParseJobFile(std::string_view text, const std::string& path);

}  // namespace hbulk
