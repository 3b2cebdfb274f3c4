#pragma once

#include <mutex>

#include "hfile/open_hfile.h"

namespace hbulk {

// Bounds the memory that checking takes, by the blocks' sizes before compression.
struct BlockLimits {
  size_t largest = kMaxBlockSize;  // A larger block is refused.
  size_t usual = kMaxBlockSize;    // Larger blocks are checked one at a time, holding `turn`.
  std::mutex* turn = nullptr;
};

// Reads every block, and checks all that HBase relies on: checksums, the order of cells, the index,
// the chain that reverse scans follow, that the bloom filters admit every key, and that the file
// info and trailer agree with the cells. Returns the first fault, with its offset.
Status VerifyFile(const OpenHFile& reader, size_t threads, const BlockLimits& limits = {});

// Checks only each block's checksums, which is as fast as reading the file.
Status VerifyChecksumsOf(const RandomAccessFile& file);

}  // namespace hbulk
