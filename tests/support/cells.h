// Cells that own their bytes, and ways to get them into and out of files.
#pragma once

#include <ostream>
#include <span>

#include "hbulk/hfile_writer.h"
#include "hbulk/scan.h"
#include "tests/support/testing.h"

namespace hbulk {

struct TestCell {
  static TestCell Of(const Cell& cell);
  Cell view() const { return {row, family, qualifier, timestamp, type, value, tags, sequence_id}; }
  bool operator==(const TestCell&) const = default;

  std::string row;
  std::string family;
  std::string qualifier;
  int64_t timestamp = 1;
  CellType type = CellType::kPut;
  std::string value;
  std::string tags;
  uint64_t sequence_id = 0;
};

// In the cells format.
std::string TextOf(std::span<const TestCell> cells);
std::ostream& operator<<(std::ostream& out, const TestCell& cell);

// Sorts, and keeps the first of equal keys.
void SortAndDeduplicate(std::vector<TestCell>& cells);

// Sorted cells of the family "f", of every type, with awkward keys and a few versions.
std::vector<TestCell> RandomCells(Random& random, size_t count, CellLayout layout = {});

void WriteHFile(const std::string& path, std::span<const TestCell> cells,
                const HFileWriter::Options& options = {});
std::vector<TestCell> ReadHFile(const std::string& path);

std::string ScanText(const ScanOptions& options);

}  // namespace hbulk
