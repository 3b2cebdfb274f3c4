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

// An HFile that checks each block's checksums before it hands out any byte of the block. That is as
// fast as reading the file, so a copy of the file needs no pass of its own to check it.
class CheckedFile final : public RandomAccessFile {
 public:
  explicit CheckedFile(std::unique_ptr<RandomAccessFile> file);

  const std::string& name() const override { return file_->name(); }
  uint64_t size() const override { return file_->size(); }
  Status ReadAt(uint64_t offset, std::span<char> to) const override;

  // Checks every block that starts before `end`.
  Status CheckUpTo(uint64_t end) const;

 private:
  std::unique_ptr<RandomAccessFile> file_;
  mutable std::mutex mutex_;
  mutable BlockReader blocks_;
  mutable uint64_t checked_ = 0;
};

}  // namespace hbulk
