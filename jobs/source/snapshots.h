// Snapshots as a source of cells.
#pragma once

#include <memory>
#include <span>

#include "hbase/cluster.h"

namespace hbulk {

// Returns `paths` if `snapshot` is empty. Otherwise returns the snapshot's directory, under the one
// path that is given or else under HBase's root directory.
Result<std::vector<std::string>> PathsToRead(const Cluster& cluster,
                                             std::span<const std::string> paths,
                                             const std::string& snapshot);

// A snapshot that a job takes in order to read a table's files. Destroying it deletes the snapshot.
class OwnSnapshot {
 public:
  // Returns null if this user may not take a snapshot or read the table's files, or if hbulk lacks
  // the rules for reading them. `cluster` must outlive the result.
  static Result<std::unique_ptr<OwnSnapshot>> TakeIfAllowed(const Cluster& cluster,
                                                            const TableDescriptor& table);

  OwnSnapshot(const OwnSnapshot&) = delete;
  OwnSnapshot& operator=(const OwnSnapshot&) = delete;
  ~OwnSnapshot();

  const Path& directory() const { return directory_; }

 private:
  OwnSnapshot(MasterClient& master, Path directory)
      : master_(master), directory_(std::move(directory)) {}

  MasterClient& master_;
  Path directory_;
};

}  // namespace hbulk
