#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include <functional>
#include <set>
#include "hbase/cluster.h"
#include "io/scratch_directory.h"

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
  // empty, it is made in the user's home on HDFS, or in `local_parent` for an HBase on local disk.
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

  // Has the copies of the table's files stored as HBase would store them. Call it before any Stage.
  Status PlaceFilesOf(const TableDescriptor& table, const SiteConfig& site);
  const std::set<std::string>& notes() const { return notes_; }

  bool is_encrypted() const { return is_encrypted_; }
  const FileSystem& files() const { return files_; }
  const Path& directory() const { return directory_; }
  std::string FreshPath() const;

  // Makes sure that there is a copy of the file, and returns its path. Files are told apart by
  // their family and name, so that one can be staged before its directory has its final name.
  Result<std::string> Stage(const std::string& path);

  // Makes Stage fail on an HFile that has a damaged block. Call it before any Stage.
  void CheckWhileCopying() { checks_ = true; }

  // Records where the file's copy is now; empty if it is gone.
  void Relocate(const std::string& path, const std::string& copy);

  uint64_t bytes_uploaded() const;

 private:
  Stager(const FileSystem& sources, const FileSystem& files, Path directory)
      : sources_(sources), files_(files), directory_(std::move(directory)) {}

  const FileSystem& sources_;
  const FileSystem& files_;
  Path directory_;
  std::shared_ptr<const ScratchDirectory> scratch_;
  std::string token_;
  std::function<void()> release_token_;
  // The directory and the number of replicas, for each family that does not take the defaults.
  std::map<std::string, std::pair<Path, uint16_t>, std::less<>> placed_;
  std::set<std::string> notes_;
  bool is_encrypted_ = false;
  bool handed_over_ = false;
  bool checks_ = false;
  mutable std::mutex mutex_;
  std::map<std::string, std::string> copies_;
  uint64_t bytes_uploaded_ = 0;
};

// The file system of `hbase_uri`. Fails, naming the scheme, unless it is HDFS or the local disk.
Result<const FileSystem*> FileSystemOfHBase(const Cluster& cluster, const Path& hbase_uri);

// Whether a journal's `path` is one that a Stager made, and so may be removed.
bool IsStagingDirectory(const Path& path);

}  // namespace hbulk
