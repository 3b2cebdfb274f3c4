// How text becomes cells. docs/input.md explains each choice under its command-line name.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace hbulk {

enum class TextFormat : uint8_t { kTsv, kCsv, kCells };

struct TextOptions {
  std::optional<TextFormat> format;  // By default, CSV for a name that ends in .csv, else TSV.
  std::optional<char> delimiter;
  std::optional<char> quote;  // By default '"' in CSV, and none in TSV.
  std::optional<char> escape;
  std::optional<bool> header;  // By default, decided from the mapping and the first line.
  size_t skip_lines = 0;
  std::optional<std::string> null;
  std::string charset = "utf-8";  // A name that iconv knows, or "binary" for unchecked bytes.
};

struct MappingOptions {
  std::string columns;  // One entry for each field. If empty, a header names the columns.
  std::string family = "d";
  std::string key;              // The name of a field in the header.
  std::string timestamp_field;  // Likewise.
  bool skip_empty = false;
};

struct InputOptions {
  std::vector<std::string> paths;  // Files, directories, or "-" for standard input.
  TextOptions text;
  MappingOptions mapping;
  uint64_t max_bad = 0;  // How many bad records to set aside before giving up.
  std::string rejects;   // Where they go. If empty, beside the output.
};

}  // namespace hbulk
