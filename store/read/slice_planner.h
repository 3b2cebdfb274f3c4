#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "base/merge.h"
#include "hfile/index_cursor.h"
#include "store/read/store_file.h"

namespace hbulk {

// Lets a file read ahead from its first block in a merge until its last block is released.
class ReadAheadLease {
 public:
  explicit ReadAheadLease(const StoreFile& file) : reader_(file.reader) {
    reader_->file().AllowReadAhead(file.shared_read_ahead_bytes);
  }
  ReadAheadLease(const ReadAheadLease&) = delete;
  ReadAheadLease& operator=(const ReadAheadLease&) = delete;
  ~ReadAheadLease() { reader_->file().AllowReadAhead(0); }

 private:
  std::shared_ptr<const OpenHFile> reader_;
};

// A data block that neighbouring slices share. Whichever needs it first reads it.
class SharedBlock {
 public:
  // The block's keys must lie in [low, high].
  SharedBlock(size_t file, BlockHandle handle, OwnedKey low, OwnedKey high,
              std::shared_ptr<ReadAheadLease> lease)
      : file_(file),
        handle_(handle),
        low_(std::move(low)),
        high_(std::move(high)),
        lease_(std::move(lease)) {}

  size_t file() const { return file_; }
  Key high() const { return high_.key(); }

  // Thread-safe. The cells last as long as the block.
  Result<CellSpan> Read(const OpenHFile& reader, ReadScratch& scratch);

 private:
  size_t file_;
  BlockHandle handle_;
  OwnedKey low_;
  OwnedKey high_;
  std::shared_ptr<ReadAheadLease> lease_;
  std::mutex mutex_;
  PlainCells cells_;
};

// The cells of several files with keys in [from, to). An empty key is no bound.
struct FileSlice {
  OwnedKey from;
  OwnedKey to;
  bool starts_within_row = false;
  size_t bytes = 0;                                  // An estimate of the blocks new in this slice.
  std::vector<std::shared_ptr<SharedBlock>> blocks;  // In order within each file.
};

// Divides a set of files into slices that threads can merge independently, by merging their
// indexes. Slices end between rows, unless a row is too large for one. Not thread-safe.
class SlicePlanner {
 public:
  // Covers the rows in [start_row, stop_row), where empty is no bound. `files` must outlive it.
  SlicePlanner(std::span<const StoreFile> files, std::string_view start_row,
               std::string_view stop_row, size_t slice_bytes);

  // Returns false at the end.
  Result<bool> Next(FileSlice& slice);

  // The size on disk of the blocks handed out so far.
  uint64_t stored_bytes() const { return stored_bytes_; }

 private:
  // A position in one file's index. It reads no index block until the merge reaches the file, and
  // frees its index blocks after the file's last data block.
  struct Cursor {
    bool done() const { return !index && start.empty(); }
    Key key() const { return index ? index->key() : start.key(); }

    size_t file;
    OwnedKey start;
    std::optional<IndexCursor> index;
    std::shared_ptr<ReadAheadLease> lease;
  };

  struct StartsEarlier {
    bool operator()(const Cursor& a, const Cursor& b) const {
      return CompareKeys(a.key(), b.key()) < 0;
    }
  };

  void Start();
  bool HasMoreBlocks() const;
  Status TakeBlock(FileSlice& slice);
  bool ChooseEnd(FileSlice& slice);

  std::span<const StoreFile> files_;
  OwnedKey from_;
  OwnedKey stop_;
  size_t slice_bytes_;
  bool within_row_ = false;
  bool done_ = false;
  uint64_t stored_bytes_ = 0;
  ReadScratch scratch_;
  std::vector<Cursor> cursors_;
  std::optional<Merger<Cursor, StartsEarlier>> merger_;
  // The blocks of the last slice that may also hold cells of the next.
  std::vector<std::shared_ptr<SharedBlock>> unfinished_;
};

}  // namespace hbulk
