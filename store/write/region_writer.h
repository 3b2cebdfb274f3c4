#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/disk_writer.h"
#include "base/pipeline.h"
#include "hbulk/file_options.h"
#include "hfile/plain_cells.h"
#include "store/write/manifest.h"

namespace hbulk {

// Writes sorted cells as HFiles cut at region boundaries, as the last three stages of a pipeline:
// cut into blocks (in order), encode and compress (in parallel), and append to files (in order).
// The ordered stages work a block at a time, so even a single file keeps every core busy.
class RegionWriter {
 public:
  struct Family {
    std::string name;
    FileOptions options;
    CellLayout layout;
  };

  struct Plan {
    std::string directory;  // Files go to directory/family/hash.
    std::vector<Family> families;
    std::vector<std::string> splits;  // Sorted.
    uint64_t max_file_size = 0;
    int64_t create_time = 0;
    size_t disk_buffer_bytes = 0;
    std::function<void(const std::string& path)> on_file;  // See OutputOptions.
    size_t batch_bytes = 0;  // An item's usual size. Much larger buffers are freed after use.
    size_t max_manifest_bytes = SIZE_MAX;
  };

  RegionWriter(Plan plan, size_t slots);
  ~RegionWriter();

  // The pipeline's earlier stages must leave each item's cells in cells(slot).
  void AddStages(Pipeline& pipeline);

  // One element for each family, each empty when an item starts.
  std::span<PlainCells> cells(size_t slot);

  // Call after the pipeline has run. Ends the last files, without waiting for the disk.
  Status Close();

  // Call after Close. Waits until every file is on disk.
  Result<Manifest> Sync();

 private:
  struct Slot;
  struct FamilyState;
  struct OpenFile;

  void Cut(Slot& slot);
  void MakeBlocks(Slot& slot) const;
  Status Append(Slot& slot);
  Status EndFile(size_t family, size_t region);

  const Plan plan_;
  DiskWriter disk_;
  std::vector<FamilyState> families_;
  std::vector<Slot> slots_;
  size_t files_started_ = 0;
  Manifest manifest_;
  size_t manifest_bytes_ = 0;
};

}  // namespace hbulk
