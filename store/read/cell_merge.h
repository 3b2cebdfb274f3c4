#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "base/memory_plan.h"
#include "base/pipeline.h"
#include "store/read/retention.h"
#include "store/read/slice_planner.h"

namespace hbulk {

// The source and first stages of a pipeline that reads a set of files as one. Each item is a slice
// of their cells, merged and then filtered by HBase's rules. Every command that merges stores uses
// this.
class CellMerge {
 public:
  // A view of one cell, with the index of the file that it came from.
  struct Entry {
    PlainCell cell() const { return PlainCell({data, size}); }

    const char* data;
    uint32_t size;
    uint32_t file;
  };

  struct Plan {
    std::string start_row;  // Empty is no bound.
    std::string stop_row;
    // Makes the Retention for a file's family. If this is unset, every stored cell passes.
    std::function<Retention(const StoreFile& file)> retention;
    size_t slice_bytes = 0;
    size_t max_block_bytes = kMaxBlockSize;
  };

  // `files` must be in the order of OpenStoreFiles, and outlive the merge.
  CellMerge(std::span<const StoreFile> files, const Plan& plan, size_t slots);
  ~CellMerge();

  // As Pipeline::Source.
  Result<size_t> Claim(size_t slot);
  void AddStages(Pipeline& pipeline);

  // The item's cells, for the stages that follow. They are valid until Release.
  std::span<const Entry> cells(size_t slot) const;
  void Release(size_t slot);

  // Call only from the pipeline's source.
  uint64_t stored_bytes_claimed() const { return planner_.stored_bytes(); }

  // How many cells got each Decision. Call after the pipeline has run.
  std::array<uint64_t, kDecisionCount> CountDecisions() const;

 private:
  struct Slot;
  class Cursor;

  Status Merge(Slot& slot) const;
  void FollowMobReferences(Slot& slot) const;
  Status Filter(Slot& slot) const;

  std::span<const StoreFile> files_;
  std::vector<uint32_t> family_of_;  // Each file's index into `fresh_` and `carried_`.
  // Each family's Retention before it has seen a cell. Empty if nothing is filtered.
  std::vector<Retention> fresh_;
  std::vector<Retention> carried_;  // Each family's Retention as the last slice left it.
  SlicePlanner planner_;
  std::vector<Slot> slots_;
  size_t slice_bytes_;
  size_t max_block_bytes_;
  bool has_mob_files_;
};

// Passes the merged cells to `visit` in order, a slice at a time, until it returns false.
using SliceVisitor = std::function<Result<bool>(std::span<const CellMerge::Entry>)>;
Status VisitCells(std::span<const StoreFile> files, CellMerge::Plan plan, const MemoryPlan& memory,
                  const SliceVisitor& visit);

}  // namespace hbulk
