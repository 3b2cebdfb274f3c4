#pragma once

#include <memory>

#include "hbulk/cell.h"
#include "hbulk/cluster_options.h"
#include "hbulk/output.h"

namespace hbulk {

// Takes cells in any order, and writes a directory that HBase can bulk load. However many cells
// there are, it sorts them within `output.resources.memory`. It is not thread-safe, though it runs
// threads of its own. Destroying it without Finish leaves nothing behind.
class BulkWriter {
 public:
  // `cluster` is for an output on HDFS.
  static Result<BulkWriter> Create(const OutputOptions& output, const CellPolicy& policy = {},
                                   const ClusterOptions& cluster = {});

  BulkWriter(BulkWriter&&) noexcept;
  BulkWriter& operator=(BulkWriter&&) noexcept;
  ~BulkWriter();

  // Copies the cell, except its sequence id, which HBase assigns at the load. Adding is fastest
  // when a row's cells come together. A kBadInput error refuses only this cell; after any other
  // error the writer is unusable.
  Status Add(const Cell& cell);

  // Call once. On success the directory is whole and on disk.
  Result<BuildSummary> Finish();

 private:
  struct State;
  explicit BulkWriter(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace hbulk
