#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "io/shared_file_system.h"

namespace hbulk {

// An HDFS in memory, called hdfs://memory. A path may be given with or without that prefix.
class MemoryFileSystem final : public SharedFileSystem {
 public:
  // Runs before each operation. If it returns an error, the operation fails and changes nothing.
  using Gate = std::function<Status()>;

  // Returns another client of the same files, whose operations pass through `gate`.
  MemoryFileSystem Through(Gate gate) const;

  // Writes a file, and makes its parents.
  void Write(const std::string& path, std::string bytes, uint32_t mode = 0644) const;
  std::string Read(const std::string& path) const;

  // The URIs of the files and directories at any depth below `directory`, sorted.
  std::vector<std::string> Below(const std::string& directory) const;

  Result<FileStatus> Stat(const std::string& path) const override;
  Result<std::vector<FileStatus>> List(const std::string& directory) const override;
  Result<std::unique_ptr<InputStream>> OpenStream(const std::string& path) const override;
  Result<std::unique_ptr<RandomAccessFile>> Open(const std::string& path) const override;
  std::string UriOf(const std::string& path) const override;
  std::string PathOf(const std::string& uri) const override { return UriOf(uri); }
  Status MakeDirectory(const std::string& path) const override;
  Status Upload(const RandomAccessFile& from, const std::string& to) const override;
  Result<bool> Move(const std::string& from, const std::string& to) const override;
  Status SetMode(const std::string& path, uint32_t mode) const override;
  Status Remove(const std::string& path) const override;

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
  Result<Node*> Find(const std::string& path) const;
  void AddDirectories(std::string uri) const;
  FileStatus StatusOf(const std::string& uri) const;

  std::shared_ptr<Tree> tree_ = std::make_shared<Tree>();
  Gate gate_;
};

}  // namespace hbulk
