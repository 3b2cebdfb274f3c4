#pragma once

#include "hfile/block_cutter.h"
#include "hfile/bloom.h"
#include "hfile/cell_stats.h"

namespace hbulk {

// A data block that lacks only its place in a file. It views its cells, which must outlive it.
struct DataBlock {
  CellSpan cells;
  std::string_view stored;  // Encoded and compressed: a view of `storage` or of `cells`.
  size_t raw_size = 0;      // Encoded but not compressed.
  CellStats stats;
  VersionCounts versions;
  Array<BloomKeys::Entry> bloom_entries;
  Array<BloomKeys::Entry> marker_entries;
  Buffer storage;
};

// The second step of writing a file, and nearly all of the work. Blocks do not depend on each
// other, so each thread has a maker of its own.
class DataBlockMaker {
 public:
  // Overwrites `block`, reusing its memory. Requires at least one cell.
  void Make(const FileOptions& options, CellLayout layout, const CutBlock& cut, DataBlock& block);

  // Frees the working memory if an unusual block has made it larger than `bytes`.
  void Trim(size_t bytes) { compressor_.Trim(bytes); }

 private:
  BlockCompressor compressor_;
};

}  // namespace hbulk
