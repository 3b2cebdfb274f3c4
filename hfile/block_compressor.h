#pragma once

#include <mutex>
#include <optional>

#include "hfile/codec.h"

namespace hbulk {

// Chooses how a run of a file's blocks is compressed, by trying each way on the cells of the run's
// first block. Whichever thread needs the verdict first holds the trial, so the choice depends on
// the cells alone. Thread-safe.
class CodecTrial {
 public:
  // A trial costs about as much as six blocks.
  static constexpr size_t kBlocksInRun = 256;

  explicit CodecTrial(CellSpan cells);

 private:
  friend class BlockCompressor;

  // The sizes of one compressed block.
  struct Outcome {
    bool IsLike(const Outcome& other) const;

    size_t cells = 0;
    size_t raw_bytes = 0;
    size_t stored_bytes = 0;
  };

  struct Verdict {
    std::optional<Effort> effort;  // If unset, the codec's library does better.
    Outcome outcome;
  };

  std::mutex mutex_;
  PlainCells sample_;
  std::optional<Verdict> verdict_;
};

// Encodes and compresses data blocks, keeping its memory from one to the next. Not thread-safe.
class BlockCompressor {
 public:
  struct Payload {
    std::string_view stored;  // A view of `storage` or of `cells`.
    size_t raw_size;          // Encoded but not compressed.
  };

  // All calls with one trial must have equal options and layouts. Without a trial, or with a level
  // in the options, the codec's library compresses the block.
  Payload Compress(const FileOptions& options, CellLayout layout, CellSpan cells, CodecTrial* trial,
                   Buffer& storage);

  // Frees the working memory if an unusual block has made it larger than `bytes`.
  void Trim(size_t bytes);

 private:
  CodecTrial::Verdict VerdictOf(CodecTrial& trial, const FileOptions& options, CellLayout layout);
  CodecTrial::Verdict Try(const FileOptions& options, CellLayout layout, CellSpan cells);

  CellEncoder encoder_;
  Codec codec_;
  Buffer encoded_;
  Buffer other_way_;
};

}  // namespace hbulk
