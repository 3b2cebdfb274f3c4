// Cells as HBase's shell prints them to a pipe.
#pragma once

#include <string>

#include "base/buffer.h"
#include "hbulk/cell.h"

namespace hbulk {

inline constexpr std::string_view kShellHeading = "ROW  COLUMN+CELL\n";

// Not thread-safe.
class ShellPrinter {
 public:
  // The cell's bytes must be padded.
  void Append(const Cell& cell, Buffer& out);

 private:
  // Neighbours mostly share a timestamp, and the conversion to local time is slow.
  int64_t timestamp_ = 0;
  std::string time_;
};

}  // namespace hbulk
