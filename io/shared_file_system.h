#pragma once

#include <string>

#include <array>
#include <optional>

#include "hbulk/file.h"

namespace hbulk {

// A secret by which a server acts for the user on HDFS: its identifier, password, kind and service.
using DelegationToken = std::array<std::string, 4>;

// A file system that HBase's servers see too, as a loader needs it. Thread-safe.
class SharedFileSystem : public FileSystem {
 public:
  // The URI by which HBase's servers know `path`.
  virtual std::string UriOf(const std::string& path) const = 0;

  // The path on this file system of a URI that a server gave.
  virtual std::string PathOf(const std::string& uri) const = 0;

  // Also makes the parents. The directory is as private as it can be while HBase can still use it.
  virtual Status MakeDirectory(const std::string& path) const = 0;

  virtual Status Upload(const RandomAccessFile& from, const std::string& to) const = 0;

  // Atomic, and safe to repeat: returns whether the file is now at `to`, which is false only if it
  // was in neither place. Requires that no other file is at `to`, and that its directory exists.
  virtual Result<bool> Move(const std::string& from, const std::string& to) const = 0;

  virtual Status SetMode(const std::string& path, uint32_t mode) const = 0;

  // Removes `path` and everything below it. A path that does not exist counts as removed.
  virtual Status Remove(const std::string& path) const = 0;

  // What region servers need in order to take files from here, if anything.
  virtual Result<std::optional<DelegationToken>> TokenForServers() const { return std::nullopt; }

  Result<bool> Exists(const std::string& path) const;

  // The absolute `path` if it exists, or else the nearest directory above it that does.
  Result<std::string> NearestExisting(std::string path) const;
};

// This machine's files, as a standalone HBase on it sees them.
const SharedFileSystem& SharedLocalFiles();

}  // namespace hbulk
