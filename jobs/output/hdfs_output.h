#pragma once

#include <optional>

#include "base/scratch_directory.h"
#include "hbase/cluster.h"
#include "hbulk/build.h"

namespace hbulk {

// An output directory on HDFS. It is built on the local disk, uploaded under a hidden name, and
// committed by one rename.
class HdfsOutput {
 public:
  // Checks that nothing is in the way, and points `options` at the local directory. `cluster` must
  // outlive the result.
  static Result<HdfsOutput> Prepare(const Cluster& cluster, OutputOptions& options);
  // As above, and also chooses a local file for the rejected records.
  static Result<HdfsOutput> Prepare(const Cluster& cluster, BuildOptions& options);

  // Pairs of a file's present path and its path relative to the output directory.
  using Moves = std::vector<std::pair<std::string, std::string>>;
  // Uploads the local directory and commits it. `adopted` files are on this HDFS already, and are
  // moved in.
  Status Commit(const Moves& adopted = {}) const;

 private:
  HdfsOutput(const SharedFileSystem& files, std::string path)
      : files_(&files), path_(std::move(path)) {}

  std::string local() const { return scratch_->path() + "/out"; }
  Status CheckAbsent() const;
  Status Upload(const std::string& to) const;

  const SharedFileSystem* files_;
  std::string path_;
  std::string hidden_;                       // The name under which it is uploaded.
  std::optional<ScratchDirectory> scratch_;  // A dry run has none.
};

// Moves each file into `directory`, and creates the families' subdirectories.
Status MoveFiles(const SharedFileSystem& files, const HdfsOutput::Moves& moves,
                 const std::string& directory);

}  // namespace hbulk
