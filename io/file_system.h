#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/path.h"
#include "hbulk/file.h"

namespace hbulk {

struct FileStatus {
  Path path;
  bool is_directory = false;
  uint64_t size = 0;  // Zero for a pipe or a device.
  uint32_t mode = 0;
  int64_t modified = 0;       // In milliseconds.
  bool is_encrypted = false;  // It lies in one of HDFS's encryption zones.
  std::string version;        // An object's ETag, which changes with its bytes.

  std::string_view name() const { return path.name(); }
};

// A secret by which a server acts for the user on HDFS: its identifier, password, kind and service.
using DelegationToken = std::array<std::string, 4>;

// How HDFS is to store a file's blocks. A member that is zero or empty leaves HDFS's default.
struct Placement {
  auto operator<=>(const Placement&) const = default;

  uint16_t replicas = 0;
  std::string storage_policy;
  std::string erasure_coding;
};

// Wishes for one upload. A file system that has no replicas ignores them.
struct UploadOptions {
  uint16_t replicas = 0;  // Zero for the default.
  std::string near_host;  // If this host has a DataNode, it gets a replica.
  // Fails with kExists if a file is there. It needs the capability atomic_upload.
  bool only_if_absent = false;
};

// A place that holds files. Every error names the file. Thread-safe.
class FileSystem {
 public:
  // Code asks what a file system can do, and not which one it is. The default answer is no.
  struct Capabilities {
    // System calls reach the files, so a job can lock them and write them in place.
    bool system_calls = false;
    // Move renames a file or a whole directory in one step.
    bool atomic_rename = false;
    // A region server takes a staged file by renaming it, so the file's place shows whether it was
    // loaded. From a local disk a server copies instead.
    bool servers_rename = false;
    // An uploaded file appears whole or not at all, and the upload can depend on the file's
    // absence.
    bool atomic_upload = false;
    // A region server copies a staged file during the call, and leaves it where it is.
    bool servers_copy = false;
  };

  virtual ~FileSystem() = default;

  virtual Capabilities capabilities() const { return {}; }

  // The file system that holds `path`, if this one only passes its calls on.
  virtual Result<const FileSystem*> FileSystemOf(const Path& /*path*/) const { return this; }

  virtual Result<FileStatus> Stat(const Path& path) const = 0;
  virtual Result<std::vector<FileStatus>> List(const Path& directory) const = 0;
  virtual Result<std::unique_ptr<InputStream>> OpenStream(const Path& path) const = 0;
  virtual Result<std::unique_ptr<RandomAccessFile>> Open(const Path& path) const = 0;

  // Opens a file that was just listed. On a remote file system this saves a round trip.
  virtual Result<std::unique_ptr<RandomAccessFile>> OpenKnown(const FileStatus& file) const {
    return Open(file.path);
  }

  // Also makes the parents. The directory is as private as it can be while HBase can still use it.
  virtual Status MakeDirectory(const Path& path) const = 0;

  virtual Status Upload(const RandomAccessFile& from, const Path& to,
                        const UploadOptions& options) const = 0;

  // Frees what killed uploads below the directory still hold, though no listing shows it.
  virtual Status AbandonUploads(const Path& /*directory*/) const { return {}; }

  // Sets the policies that the directory's new files get. A file system without any ignores this.
  virtual Status SetPolicies(const Path& /*directory*/, const Placement& /*placement*/) const {
    return {};
  }

  // Safe to repeat: returns whether the file is now at `to`, which is false only if it was in
  // neither place. Requires that no other file is at `to`, and that its directory exists.
  virtual Result<bool> Move(const Path& from, const Path& to) const = 0;

  virtual Status SetMode(const Path& path, uint32_t mode) const = 0;

  // Removes `path` and everything below it. A path that does not exist counts as removed.
  virtual Status Remove(const Path& path) const = 0;

  // The URI by which HBase's servers know `path`, and the path of a URI that a server gave.
  virtual Path UriOf(const Path& path) const { return path; }
  virtual Path PathOf(const Path& uri) const { return UriOf(uri); }

  // Where the user's files are on a server.
  virtual Result<Path> HomeDirectory() const;

  // What region servers need in order to take files from here, if anything.
  virtual Result<std::optional<DelegationToken>> TokenForServers() const { return std::nullopt; }

  Result<bool> Exists(const Path& path) const;

  // The absolute `path` if it exists, or else the nearest directory above it that does.
  Result<Path> NearestExisting(Path path) const;
};

// This machine's files. The path "-" is standard input.
const FileSystem& LocalFiles();

// Returns `path` if it is a file, or else the files at any depth below it, sorted by name. Hidden
// entries are left out, and added to `hidden` if that is not null.
Result<std::vector<FileStatus>> FindFiles(const FileSystem& files, const Path& path,
                                          std::vector<Path>* hidden = nullptr);

// Reads a whole file into memory. A file of more than `limit` bytes is an error.
Result<std::string> ReadSmallFile(const FileSystem& files, const Path& path, size_t limit);

}  // namespace hbulk
