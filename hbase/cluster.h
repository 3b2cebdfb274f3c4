#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "hbase/hbase_client.h"
#include "hbase/thrift/thrift_catalog.h"
#include "io/shared_file_system.h"

namespace hbulk {

class WebHdfs;

// A job's access to HBase and to file systems. As a FileSystem it takes local paths and hdfs://
// URIs alike. It reads no configuration and opens no connection until one is needed. Thread-safe,
// and must outlive what it hands out.
class Cluster final : public FileSystem {
 public:
  explicit Cluster(ClusterOptions options);
  ~Cluster() override;

  Result<const ClusterConfig*> config() const;

  // The Thrift gateway if one was named, and otherwise HBase itself.
  Result<Catalog*> catalog() const;
  Result<HBaseClient*> hbase() const;
  Result<ThriftCatalog*> thrift() const;

  // The file system that holds `path`.
  Result<const SharedFileSystem*> FileSystemOf(const std::string& path) const;
  // `named_by_hbase` says that the authority comes from a server, and not from the user.
  Result<const WebHdfs*> hdfs(const std::string& authority, bool named_by_hbase = false) const;

  // Whether two hdfs:// URIs lead to one file system, whatever they call it.
  Result<bool> IsOnSameHdfs(const std::string& a, const std::string& b) const;

  Result<FileStatus> Stat(const std::string& path) const override;
  Result<std::vector<FileStatus>> List(const std::string& directory) const override;
  Result<std::unique_ptr<InputStream>> OpenStream(const std::string& path) const override;
  Result<std::unique_ptr<RandomAccessFile>> Open(const std::string& path) const override;
  Result<std::unique_ptr<RandomAccessFile>> OpenKnown(const FileStatus& file) const override;

 private:
  ClusterOptions options_;
  mutable std::recursive_mutex mutex_;
  mutable std::optional<ClusterConfig> config_;
  mutable std::unique_ptr<HBaseClient> hbase_;
  mutable std::unique_ptr<ThriftCatalog> thrift_;
  mutable std::map<std::string, std::unique_ptr<WebHdfs>> hdfs_;
};

}  // namespace hbulk
