#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "io/file_system.h"

namespace hbulk {

// An HDFS in memory, called hdfs://memory. A path may be given with or without that prefix.
class MemoryFileSystem final : public FileSystem {
 public:
  // Runs before each operation. If it returns an error, the operation fails and changes nothing.
  using Gate = std::function<Status()>;

  // Returns another client of the same files, whose operations pass through `gate`.
  MemoryFileSystem Through(Gate gate) const;

  // Writes a file, and makes its parents.
  void Write(const Path& path, std::string bytes, uint32_t mode = 0644) const;
  std::string Read(const Path& path) const;

  // The URIs of the files and directories at any depth below `directory`, sorted.
  std::vector<std::string> Below(const Path& directory) const;

  Result<FileStatus> Stat(const Path& path) const override;
  Result<std::vector<FileStatus>> List(const Path& directory) const override;
  Result<std::unique_ptr<InputStream>> OpenStream(const Path& path) const override;
  Result<std::unique_ptr<RandomAccessFile>> Open(const Path& path) const override;
  Path UriOf(const Path& path) const override;
  Capabilities capabilities() const override {
    return {.atomic_rename = true, .servers_rename = true};
  }
  Status MakeDirectory(const Path& path) const override;
  Status Upload(const RandomAccessFile& from, const Path& to,
                const UploadOptions& options) const override;
  Result<bool> Move(const Path& from, const Path& to) const override;
  Status SetMode(const Path& path, uint32_t mode) const override;
  Status Remove(const Path& path) const override;

 private:
  struct Node {
    bool is_directory = false;
    std::string bytes;
    uint32_t mode = 0;
  };
  struct Tree {
    std::recursive_mutex mutex;
    std::map<std::string, Node> nodes;  // By URI.
  };
  using Lock = std::unique_lock<std::recursive_mutex>;

  // Passes the gate, and locks the tree.
  Result<Lock> Enter() const;
  Result<Node*> Find(const Path& path) const;
  void AddDirectories(Path uri) const;
  FileStatus StatusOf(const Path& uri) const;

  std::shared_ptr<Tree> tree_ = std::make_shared<Tree>();
  Gate gate_;
};

}  // namespace hbulk
