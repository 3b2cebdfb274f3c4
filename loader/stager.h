#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "hbase/cluster.h"
#include "io/scratch_directory.h"
#include "loader/load_plan.h"

namespace hbulk {

// In a scratch directory, the file that names a directory to remove if the job is killed.
inline constexpr const char* kStagingNote = "staging";

struct StagingSetup {
  bool dry_run = false;  // If set, missing parent directories are not created.
  // If set, its kStagingNote file names the staging directory until HandOver is called.
  std::shared_ptr<const ScratchDirectory> scratch;
  // Lets HBase's own user see the files' sizes, which a server with quotas looks at.
  bool shows_sizes = false;
};

// A private directory that HBase can reach, holding disposable copies of files under random names.
// Thread-safe.
class Stager {
 public:
  // `hbase_uri` is any URI on HBase's file system. The directory is made under `parent`. If that is
  // empty, it is made in the user's home on HDFS or S3, or in `local_parent` for an HBase on local
  // disk.
  static Result<std::unique_ptr<Stager>> Create(const Cluster& cluster,
                                                const std::string& hbase_uri,
                                                const std::string& parent,
                                                const std::string& local_parent,
                                                StagingSetup setup = {});

  // Makes the directory under `parent` on `files`. The files to copy are read from `sources`. Both
  // file systems must outlive the stager.
  static Result<std::unique_ptr<Stager>> CreateIn(const FileSystem& files, Path parent,
                                                  const FileSystem& sources,
                                                  StagingSetup setup = {});

  Stager(const Stager&) = delete;
  Stager& operator=(const Stager&) = delete;

  // Removes the directory, unless a journal has taken charge of it.
  ~Stager();
  void HandOver();

  // Says that the directory lies in that of the bulk token `token`, which `release` removes.
  void OwnToken(std::string token, std::function<void()> release);
  const std::string& token() const { return token_; }  // Empty unless OwnToken was called.

  // Has copies stored as HBase would store the table's files. A copy that was stored in another way
  // is made again. Not while a Stage is running; `site` must outlive the stager.
  void PlaceFilesOf(TableDescriptor table, const SiteConfig& site);
  const std::set<std::string>& notes() const { return notes_; }

  bool is_encrypted() const { return is_encrypted_; }
  const FileSystem& files() const { return files_; }
  const Path& directory() const { return directory_; }
  std::string FreshPath() const;

  // Makes sure that there is a copy of the file, and returns its path. Files are told apart by
  // their family and name, so that one can be staged before its directory has its final name.
  // `region` is the file's, or null if the table has no regions yet.
  Result<std::string> Stage(const std::string& path, const Region* region);

  // Takes over a whole copy of the file that an earlier run left in one of `places`, if it is still
  // there. If servers take files by renaming them, the copy gets a new name, so that no call of
  // that run can take it.
  Status Inherit(const LoadFile& file, std::span<const std::string> places);

  // Writes one byte, which takes the rights, quota, keys and DataNodes that a copy takes.
  Status CheckCanWrite() const;

  // Makes Stage fail on an HFile that has a damaged block. Call it before any Stage.
  void CheckWhileCopying() { checks_ = true; }

  // Records where the file's copy is now; empty if it is gone.
  void Relocate(const std::string& path, const std::string& copy);

  uint64_t bytes_uploaded() const;
  uint64_t bytes_inherited() const;

 private:
  struct Copy {
    std::string path;  // Empty if there is none.
    Placement placement;
  };

  Stager(const FileSystem& sources, const FileSystem& files, Path directory)
      : sources_(sources), files_(files), directory_(std::move(directory)) {}

  Placement PlacementOfFile(const Path& path) const;
  Result<Path> DirectoryFor(const Placement& placement);

  const FileSystem& sources_;
  const FileSystem& files_;
  Path directory_;
  std::shared_ptr<const ScratchDirectory> scratch_;
  std::string token_;
  std::function<void()> release_token_;
  TableDescriptor table_;
  const SiteConfig* site_ = nullptr;
  std::set<std::string> notes_;
  bool is_encrypted_ = false;
  bool handed_over_ = false;
  bool checks_ = false;
  mutable std::mutex mutex_;
  std::map<Placement, Path> directories_;  // For the copies that need a policy.
  std::map<std::string, Copy> copies_;
  uint64_t bytes_uploaded_ = 0;
  uint64_t bytes_inherited_ = 0;
};

// The file system of `hbase_uri`. Fails, naming the scheme, unless it is HDFS, S3 or the local
// disk.
Result<const FileSystem*> FileSystemOfHBase(const Cluster& cluster, const Path& hbase_uri);

// Whether a journal's `path` is one that a Stager made, and so may be removed.
bool IsStagingDirectory(const Path& path);

}  // namespace hbulk
