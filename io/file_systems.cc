#include "io/file_systems.h"

#include <algorithm>
#include <functional>

#include "base/text.h"
#include "io/s3/s3_bucket.h"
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

FileSystems::FileSystems(ClusterOptions options) : options_(std::move(options)) {}
FileSystems::~FileSystems() = default;

Result<const ClusterConfig*> FileSystems::config() const {
  const std::lock_guard lock(mutex_);
  if (!config_) {
    HB_ASSIGN(config_, ClusterConfig::Resolve(options_));
  }
  return &*config_;
}

Result<const WebHdfs*> FileSystems::hdfs(const std::string& authority, bool named_by_hbase) const {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<WebHdfs>& files = hdfs_[authority];
  if (files != nullptr) return files.get();
  HB_ASSIGN(const ClusterConfig* settings, config());
  HB_TRY(settings->CheckWebHdfsIsPrivateEnough());
  HB_ASSIGN(
      const HttpClient::Trust trusted,
      HttpClient::Trust::Of(settings->webhdfs_over_https ? settings->webhdfs_trust : KeyStore()));
  const std::string name = settings->NameOfHdfs(authority);
  if (!settings->webhdfs.empty()) {
    ClusterOptions by_site_files = options_;
    by_site_files.webhdfs.clear();
    const auto name_nodes = [direct = std::make_shared<FileSystems>(by_site_files), authority] {
      return direct->hdfs(authority);
    };
    auto given = std::make_unique<WebHdfs>(
        *settings, authority,
        WebHdfs::Servers{settings->webhdfs, trusted, settings->knox_topology, name_nodes});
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
  files = std::make_unique<WebHdfs>(*settings, authority, WebHdfs::Servers{*servers, trusted});
  return files.get();
}

Result<const S3Bucket*> FileSystems::bucket(const Path& uri) const {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<S3Bucket>& files = buckets_[{uri.scheme(), uri.authority()}];
  if (files == nullptr) {
    HB_ASSIGN(const ClusterConfig* settings, config());
    HB_ASSIGN(files, S3Bucket::Connect(*settings, uri));
  }
  return files.get();
}

Result<const FileSystem*> FileSystems::FileSystemOf(const Path& path) const {
  if (path.is_local()) return &LocalFiles();
  if (IsS3Scheme(path.scheme())) {
    HB_ASSIGN(const FileSystem* const files, bucket(path));
    return files;
  }
  if (path.scheme() != "hdfs") {
    return UnsupportedError(
        "{} is on {}://, and hbulk takes only plain local paths, hdfs:// and s3://", path,
        path.scheme());
  }
  HB_ASSIGN(const FileSystem* const files, hdfs(path.authority()));
  return files;
}

Result<bool> FileSystems::AreOnOneFileSystem(const Path& a, const Path& b) const {
  if (a.scheme() != "hdfs" || b.scheme() != "hdfs") return a.is_local() && b.is_local();
  HB_ASSIGN(const WebHdfs* first, hdfs(a.authority()));
  HB_ASSIGN(const WebHdfs* second, hdfs(b.authority()));
  return first->servers() == second->servers();
}

}  // namespace hbulk
