#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "base/errors.h"
#include "io/file_system.h"
#include "io/net/cluster_config.h"

namespace hbulk {

class S3Bucket;
class WebHdfs;

// All the file systems that a job can reach. As a FileSystem it passes each call to the one that
// holds the path. It reads no configuration and opens no connection until one is needed.
// Thread-safe, and must outlive what it hands out.
class FileSystems : public FileSystem {
 public:
  explicit FileSystems(ClusterOptions options);
  ~FileSystems() override;

  const ClusterOptions& options() const { return options_; }
  Result<const ClusterConfig*> config() const;

  Result<const FileSystem*> FileSystemOf(const Path& path) const override;
  // `named_by_hbase` says that the authority comes from a server, and not from the user.
  Result<const WebHdfs*> hdfs(const std::string& authority, bool named_by_hbase = false) const;
  Result<const S3Bucket*> bucket(const Path& uri) const;

  // Whether two paths lead to one file system, whatever they call it.
  Result<bool> AreOnOneFileSystem(const Path& a, const Path& b) const;

  Result<FileStatus> Stat(const Path& path) const override {
    return Forward(path, &FileSystem::Stat, path);
  }
  Result<std::vector<FileStatus>> List(const Path& directory) const override {
    return Forward(directory, &FileSystem::List, directory);
  }
  Result<std::unique_ptr<InputStream>> OpenStream(const Path& path) const override {
    return Forward(path, &FileSystem::OpenStream, path);
  }
  Result<std::unique_ptr<RandomAccessFile>> Open(const Path& path) const override {
    return Forward(path, &FileSystem::Open, path);
  }
  Result<std::unique_ptr<RandomAccessFile>> OpenKnown(const FileStatus& file) const override {
    return Forward(file.path, &FileSystem::OpenKnown, file);
  }
  Status MakeDirectory(const Path& path) const override {
    return Forward(path, &FileSystem::MakeDirectory, path);
  }
  Status Upload(const RandomAccessFile& from, const Path& to,
                const UploadOptions& options) const override {
    return Forward(to, &FileSystem::Upload, from, to, options);
  }
  Result<bool> Move(const Path& from, const Path& to) const override {
    return Forward(from, &FileSystem::Move, from, to);
  }
  Status SetMode(const Path& path, uint32_t mode) const override {
    return Forward(path, &FileSystem::SetMode, path, mode);
  }
  Status Remove(const Path& path) const override {
    return Forward(path, &FileSystem::Remove, path);
  }

 private:
  template <typename Answer, typename... Parameters>
  Answer Forward(const Path& path, Answer (FileSystem::*method)(Parameters...) const,
                 const auto&... arguments) const {
    HB_ASSIGN(const FileSystem* files, FileSystemOf(path));
    return (files->*method)(arguments...);
  }

  ClusterOptions options_;
  mutable std::recursive_mutex mutex_;
  mutable std::optional<ClusterConfig> config_;
  mutable std::map<std::string, std::unique_ptr<WebHdfs>> hdfs_;
  mutable std::map<std::pair<std::string, std::string>, std::unique_ptr<S3Bucket>> buckets_;
};

}  // namespace hbulk
