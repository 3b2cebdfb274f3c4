#pragma once

#include <algorithm>
#include <span>

#include "hbulk/base/bytes.h"
#include "hbulk/base/pipeline.h"
#include "hbulk/base/resources.h"
#include "hbulk/hfile/options.h"

namespace hbulk {

// How a job divides its one memory budget. Fixed shares need no accounting and cannot deadlock.
class MemoryPlan {
 public:
  // Requires resolved resources.
  explicit MemoryPlan(Resources resources) : all_(std::move(resources)) {}

  size_t threads() const { return all_.threads; }
  size_t max_record_size() const { return std::min(all_.memory / 16, 256 * kMiB); }

  // For all the items of a pipeline together: chunks of text, and later batches of cells.
  size_t pipeline_bytes() const { return std::min(all_.memory / 6, threads() * 64 * kMiB); }

  // The cells in one batch: few enough to stay in a core's cache from being made to being
  // compressed. Many families need more, or every block would span batches.
  size_t batch_bytes(size_t families) const {
    const size_t allowed = pipeline_bytes() / Pipeline::SlotsFor(threads()) / 3;
    return std::min(allowed, std::max(512 * kKiB, families * 256 * kKiB));
  }

  // A row with more cells than this goes through a sorter of its own.
  size_t max_row_bytes() const { return pipeline_bytes() / threads() / 8; }

  // For one block of each file that a merge reads at once. Their cells are held several times over.
  size_t overlap_bytes() const { return all_.memory / 16; }

  size_t disk_buffer_bytes() const { return std::min(all_.memory / 10, 64 * kMiB); }

  // For the sample of rows while reading, and for one huge row while writing.
  Resources side_sorter() const {
    Resources share = all_.WithMemory(all_.memory / 10);
    share.threads = std::clamp<size_t>(share.memory / (8 * kMiB), 1, threads());
    return share;
  }

  Resources main_sorter() const {
    return all_.WithMemory(all_.memory - pipeline_bytes() - disk_buffer_bytes() -
                           side_sorter().memory);
  }

  // Each family's open file needs buffers that cannot shrink. Fails if those would not fit.
  Status CheckRoomFor(std::span<const FileOptions> families) const;

 private:
  Resources all_;
};

}  // namespace hbulk
