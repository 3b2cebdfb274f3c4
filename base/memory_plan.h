#pragma once

#include <malloc.h>

#include <algorithm>

#include "base/bytes.h"
#include "base/pipeline.h"
#include "hbulk/resources.h"

namespace hbulk {

// How a job divides its one memory budget. Fixed shares need no accounting and cannot deadlock.
class MemoryPlan {
 public:
  // Requires resolved resources.
  explicit MemoryPlan(Resources resources) : all_(std::move(resources)) {}

  size_t threads() const { return all_.threads; }
  size_t max_record_size() const { return std::min(all_.memory / 16, 256 * kMiB); }

  // For all the items of a pipeline together: chunks of text, and later batches of cells.
  size_t pipeline_bytes() const { return std::min(buffer_bytes() / 6, threads() * 64 * kMiB); }

  // A thread that parses text keeps two chunks, each of about 1 MiB with its records and marks.
  size_t read_threads() const {
    return std::clamp<size_t>(pipeline_bytes() / (2 * kMiB), 1, threads());
  }

  // The cells in one batch: few enough to stay in a core's cache from being made to being
  // compressed. Many families need more, or every block would span batches.
  size_t batch_bytes(size_t families) const {
    const size_t allowed = pipeline_bytes() / Pipeline::SlotsFor(threads()) / 3;
    return std::min(allowed, std::max(512 * kKiB, families * 256 * kKiB));
  }

  // A row whose cells take more bytes than this goes through a sorter of its own.
  size_t max_row_bytes() const { return pipeline_bytes() / threads() / 8; }

  // For one block of each file that a merge reads at once. The share is small because the merge
  // holds each block's cells several times over.
  size_t overlap_bytes() const { return buffer_bytes() / 16; }

  // For the slices of a merge that are in flight, each of which is also held as output.
  size_t merge_bytes() const { return pipeline_bytes() / 2; }

  // The largest block that may be read. A build with the same memory and default settings writes no
  // larger block.
  size_t max_block_bytes() const { return all_.memory / 10; }

  // For the list of output files, with their first and last rows.
  size_t manifest_bytes() const { return all_.memory / 8; }

  // Where a merge in several passes puts its temporary files.
  std::string tmp_dir() const { return all_.TmpDirOrHere(); }

  size_t disk_buffer_bytes() const { return std::min(buffer_bytes() / 10, 64 * kMiB); }

  // For the sample of rows while reading, and for one huge row while writing.
  Resources side_sorter() const {
    Resources share = all_.WithMemory(buffer_bytes() / 10);
    share.threads = std::clamp<size_t>(share.memory / (8 * kMiB), 1, threads());
    return share;
  }

  // For the input that is fetched ahead from a server.
  size_t prefetch_bytes() const { return std::min(all_.memory / 8, 128 * kMiB); }

  // For Arrow's buffers while a job reads, or for a row group while it exports.
  size_t decoder_bytes() const { return all_.memory / 4; }

  // For sorting the records: the memory that the pipeline, disk buffers and side sorter leave, and
  // the source with its `source_bytes`.
  Resources main_sorter(size_t source_bytes = 0) const {
    const size_t rest =
        buffer_bytes() - pipeline_bytes() - disk_buffer_bytes() - side_sorter().memory;
    return all_.WithMemory(rest - std::min(source_bytes, rest / 3 * 2));
  }

  // For the buffers of the files being written, of which each family has one.
  size_t family_bytes() const { return all_.memory / 2; }

 private:
  // The program and its libraries take the rest.
  size_t buffer_bytes() const { return all_.memory - 12 * kMiB; }

  Resources all_;
};

// Gives what malloc holds but does not use back to the system. Call it between two phases of a job,
// whose threads would not reuse each other's buffers.
inline void ReleaseFreeMemory() { malloc_trim(0); }

}  // namespace hbulk
