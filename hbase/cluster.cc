#include "hbase/cluster.h"

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"
#include "io/web_hdfs.h"

namespace hbulk {
namespace {

// Whether the servers of --webhdfs, which `given` uses, belong to the HDFS called `name`. A WebHDFS
// request names no file system, so a server would take another cluster's paths for its own.
Result<bool> IsHdfsNamed(const WebHdfs& given, const std::string& name, bool named_by_hbase,
                         const ClusterConfig& config) {
  const std::vector<std::string> known = config.ConfiguredHdfsNames();
  const auto is_name = std::bind_front(IsSameHdfsName, name);
  if (name.empty() || (!known.empty() && std::ranges::all_of(known, is_name))) return true;
  HB_ASSIGN(const std::string own_name, given.AskName());
  if (own_name.empty() && (named_by_hbase || std::ranges::any_of(known, is_name))) return true;
  if (is_name(own_name)) return true;
  // The server gave a name service or no name, so `name` may still be the server's own host.
  const std::string host = name.substr(0, name.rfind(':'));
  return !own_name.contains(':') &&
         std::ranges::any_of(given.servers(),
                             [&](const Address& server) { return SameName(server.host, host); });
}

}  // namespace

Cluster::Cluster(ClusterOptions options) : options_(std::move(options)) {}
Cluster::~Cluster() = default;

Result<const ClusterConfig*> Cluster::config() const {
  const std::lock_guard lock(mutex_);
  if (!config_) {
    HB_ASSIGN(config_, ClusterConfig::Resolve(options_));
  }
  return &*config_;
}

Result<Catalog*> Cluster::catalog() const {
  if (options_.thrift.empty()) {
    HB_ASSIGN(Catalog* const native, hbase());
    return native;
  }
  HB_ASSIGN(Catalog* const gateway, thrift());
  return gateway;
}

Result<HBaseClient*> Cluster::hbase() const {
  const std::lock_guard lock(mutex_);
  if (hbase_ != nullptr) return hbase_.get();
  HB_ASSIGN(const ClusterConfig* settings, config());
  if (!settings->thrift.empty()) {
    return UsageError(
        "a Thrift gateway cannot bulk load; give --method puts, or leave out --thrift");
  }
  if (settings->registry.empty() && settings->zookeeper.empty()) {
    return UsageError(
        "say where HBase is, with --conf DIR (or $HBASE_CONF_DIR) for an hbase-site.xml "
        "that names its ZooKeeper quorum, or with --zookeeper, --master or --thrift");
  }
  HB_ASSIGN(hbase_, HBaseClient::Connect(*settings));
  return hbase_.get();
}

Result<ThriftCatalog*> Cluster::thrift() const {
  const std::lock_guard lock(mutex_);
  HB_ASSIGN(const ClusterConfig* settings, config());
  if (settings->thrift.empty())
    return UsageError("Puts go through a Thrift2 gateway; give --thrift HOST:PORT");
  HB_TRY(settings->CheckThriftIsPrivateEnough());
  if (thrift_ == nullptr) thrift_ = std::make_unique<ThriftCatalog>(*settings);
  return thrift_.get();
}

Result<const WebHdfs*> Cluster::hdfs(const std::string& authority, bool named_by_hbase) const {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<WebHdfs>& files = hdfs_[authority];
  if (files != nullptr) return files.get();
  HB_ASSIGN(const ClusterConfig* settings, config());
  HB_TRY(settings->CheckWebHdfsIsPrivateEnough());
  const bool own_trust = settings->webhdfs_over_https && !settings->webhdfs_trust.path.empty();
  HB_ASSIGN(const std::string trusted,
            own_trust ? CertificatesAsPem(settings->webhdfs_trust) : std::string());
  const std::string name = settings->NameOfHdfs(authority);
  if (!settings->webhdfs.empty()) {
    auto given = std::make_unique<WebHdfs>(*settings, authority, settings->webhdfs, trusted);
    HB_ASSIGN(const bool serves, IsHdfsNamed(*given, name, named_by_hbase, *settings));
    if (serves) return (files = std::move(given)).get();
  }
  const Result<std::vector<Address>> servers = settings->WebHdfsServersOfSite(authority);
  if (!servers.ok() && !settings->webhdfs.empty()) {
    return UsageError(
        "--webhdfs does not seem to lead to hdfs://{0}; give the web address of that HDFS with "
        "--property dfs.namenode.{1}-address.{0}=HOST:PORT",
        name, settings->webhdfs_over_https ? "https" : "http");
  }
  HB_TRY(servers.status());
  return (files = std::make_unique<WebHdfs>(*settings, authority, *servers, trusted)).get();
}

Result<const SharedFileSystem*> Cluster::FileSystemOf(const std::string& path) const {
  const Uri uri = Uri::Parse(path);
  if (uri.scheme.empty()) return &SharedLocalFiles();
  if (uri.scheme != "hdfs") {
    return UnsupportedError("{} is on {}://, and hbulk takes only plain local paths and hdfs://",
                            path, uri.scheme);
  }
  HB_ASSIGN(const SharedFileSystem* const files, hdfs(uri.authority));
  return files;
}

Result<bool> Cluster::IsOnSameHdfs(const std::string& a, const std::string& b) const {
  if (Uri::Parse(a).scheme != "hdfs" || Uri::Parse(b).scheme != "hdfs") return false;
  HB_ASSIGN(const WebHdfs* first, hdfs(Uri::Parse(a).authority));
  HB_ASSIGN(const WebHdfs* second, hdfs(Uri::Parse(b).authority));
  return first->servers() == second->servers();
}

Result<FileStatus> Cluster::Stat(const std::string& path) const {
  HB_ASSIGN(const FileSystem* files, FileSystemOf(path));
  return files->Stat(path);
}

Result<std::vector<FileStatus>> Cluster::List(const std::string& directory) const {
  HB_ASSIGN(const FileSystem* files, FileSystemOf(directory));
  return files->List(directory);
}

Result<std::unique_ptr<InputStream>> Cluster::OpenStream(const std::string& path) const {
  HB_ASSIGN(const FileSystem* files, FileSystemOf(path));
  return files->OpenStream(path);
}

Result<std::unique_ptr<RandomAccessFile>> Cluster::Open(const std::string& path) const {
  HB_ASSIGN(const FileSystem* files, FileSystemOf(path));
  return files->Open(path);
}

Result<std::unique_ptr<RandomAccessFile>> Cluster::OpenKnown(const FileStatus& file) const {
  HB_ASSIGN(const FileSystem* files, FileSystemOf(file.path));
  return files->OpenKnown(file);
}

}  // namespace hbulk
