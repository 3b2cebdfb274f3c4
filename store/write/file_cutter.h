#pragma once

#include <span>
#include <string>
#include <vector>

#include "hfile/block_cutter.h"

namespace hbulk {

// Divides one family's sorted cells into files, and each file into blocks. A file ends at a region
// boundary, or at the first end of a row after `max_file_size` plain bytes. The cuts do not depend
// on how the cells are batched.
class FileCutter {
 public:
  // The region that a block belongs to, and whether the block is the last of its file.
  struct Placement {
    size_t region;
    bool ends_file;
  };

  struct Output {
    void Clear() {
      cut.Clear();
      placements.clear();
    }

    BlockCutter::Output cut;
    std::vector<Placement> placements;  // One for each block.
  };

  // `splits` must be sorted, and outlive the cutter.
  FileCutter(std::span<const std::string> splits, uint64_t max_file_size, size_t block_size)
      : splits_(splits), max_file_size_(max_file_size), blocks_(block_size) {}

  void Add(CellSpan cells, Output& out);

  // Ends the open file, if there is one.
  void EndFile(Output& out);

 private:
  bool IsPastRegion(std::string_view row) const {
    return region_ < splits_.size() && row >= splits_[region_];
  }
  size_t CountForFile(CellSpan cells) const;

  std::span<const std::string> splits_;
  uint64_t max_file_size_;
  BlockCutter blocks_;
  size_t region_ = 0;
  uint64_t file_bytes_ = 0;
  std::string last_row_;
};

}  // namespace hbulk
