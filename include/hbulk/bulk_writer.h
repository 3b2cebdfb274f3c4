#pragma once

#include <memory>

#include "hbulk/cell.h"
#include "hbulk/output.h"

namespace hbulk {

// Takes cells in any order, and makes of them a directory that HBase can bulk load. It sorts within
// the memory that the options allow, however many cells there are. Not thread-safe; it uses threads
// of its own. Destroying it without Finish leaves nothing behind.
class BulkWriter {
 public:
  static Result<BulkWriter> Create(const OutputOptions& output, const CellPolicy& policy = {});

  BulkWriter(BulkWriter&&) noexcept;
  BulkWriter& operator=(BulkWriter&&) noexcept;
  ~BulkWriter();

  // Copies the cell, but for its sequence id, which the load assigns. Adding is fastest when a
  // row's cells come together. A kBadInput error refuses this cell only; any other ends the writer.
  Status Add(const Cell& cell);

  // Call once. On success the directory is whole and on disk.
  Result<BuildSummary> Finish();

 private:
  struct State;
  explicit BulkWriter(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace hbulk
