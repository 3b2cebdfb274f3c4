#pragma once

#include <atomic>
#include <functional>
#include <nlohmann/json_fwd.hpp>

#include "io/data_node_chooser.h"
#include "io/file_system.h"
#include "io/net/cluster_config.h"
#include "io/net/http_client.h"

namespace hbulk {

// One HDFS, through WebHDFS, HttpFS or Knox. Its paths are hdfs:// URIs. When a server is down or
// on standby, it tries the next. Must outlive the files that it opens.
class WebHdfs final : public FileSystem {
 public:
  struct Servers {
    std::vector<Address> addresses;
    HttpClient::Trust trust;
    std::string knox_topology;  // Empty unless the servers are Knox gateways.
    // Set if the servers may be HttpFS. Returns the same HDFS by way of its NameNodes.
    std::function<Result<const WebHdfs*>()> name_nodes;
  };

  // `config` must outlive this.
  WebHdfs(const ClusterConfig& config, std::string authority, Servers servers)
      : config_(config),
        authority_(std::move(authority)),
        servers_(std::move(servers.addresses)),
        knox_topology_(std::move(servers.knox_topology)),
        name_nodes_(std::move(servers.name_nodes)),
        http_(config.timeout, std::move(servers.trust)) {}
  WebHdfs(const WebHdfs&) = delete;
  WebHdfs& operator=(const WebHdfs&) = delete;
  // Cancels the delegation tokens that it has fetched.
  ~WebHdfs() override;

  Capabilities capabilities() const override {
    return {.atomic_rename = true, .servers_rename = true};
  }

  Result<FileStatus> Stat(const Path& path) const override;
  Result<std::vector<FileStatus>> List(const Path& directory) const override;
  Result<std::unique_ptr<InputStream>> OpenStream(const Path& path) const override;
  Result<std::unique_ptr<RandomAccessFile>> Open(const Path& path) const override;

  Result<std::unique_ptr<RandomAccessFile>> OpenKnown(const FileStatus& file) const override;

  Path UriOf(const Path& path) const override;
  Status MakeDirectory(const Path& path) const override;
  Status Upload(const RandomAccessFile& from, const Path& to,
                const UploadOptions& options) const override;
  Status SetPolicies(const Path& directory, const Placement& placement) const override;
  Result<bool> Move(const Path& from, const Path& to) const override;
  Status SetMode(const Path& path, uint32_t mode) const override;
  Status Remove(const Path& path) const override;

  Result<std::optional<DelegationToken>> TokenForServers() const override;

  // A delegation token, in the form that URLs take, which outlasts this object. One that is not
  // cancelled, or cannot be, expires by itself, within a day by default.
  Result<std::string> NewToken() const;
  void CancelToken(const std::string& token) const;

  Result<Path> HomeDirectory() const override;

  const std::vector<Address>& servers() const { return servers_; }
  const std::string& knox_topology() const { return knox_topology_; }

  // What the NameNode calls its HDFS: a name service, or HOST:PORT. Empty if the server does not
  // say, as a gateway does not.
  Result<std::string> AskName() const;

  // Fails unless the file has all of that range.
  Result<std::string> Read(const Path& path, uint64_t offset, size_t size) const;

 private:
  struct Operation {
    std::string_view verb;  // For messages.
    const char* method;
    std::string query;
    const RandomAccessFile* body = nullptr;
    size_t max_reply_size = 0;    // Beyond what a description needs.
    bool moves_bytes = false;     // Goes on to a DataNode, which needs a delegation token.
    bool wants_redirect = false;  // The result is where the server redirects to, if it does.
    std::string near_host;        // Where the DataNode is to be, if that can be.
  };

  // The DataNodes that have failed one operation.
  struct FailedDataNodes {
    DataNodes hosts;  // For the NameNode to pass over in its next choice.
    size_t refusals = 0;
  };

  // This object's own delegation token. A new one is fetched once it is an hour old.
  Result<std::string> Token() const;
  Result<std::string> Attempt(const Address& server, const Path& path, const Operation& operation,
                              FailedDataNodes& failed) const;
  Result<std::string> Follow(HttpRequest request, const Operation& operation,
                             FailedDataNodes& failed) const;
  Result<bool> IsHttpFs() const;
  Result<std::string> Run(const Path& path, const Operation& operation) const;

  // `extract` may throw nlohmann's exceptions.
  template <typename T>
  Result<T> RunForJson(const Path& path, const Operation& operation,
                       T (*extract)(const nlohmann::json&)) const;

  const ClusterConfig& config_;
  std::string authority_;
  std::vector<Address> servers_;
  std::string knox_topology_;
  std::function<Result<const WebHdfs*>()> name_nodes_;
  mutable HttpClient http_;
  mutable DataNodeChooser data_nodes_;
  mutable std::mutex kind_mutex_;
  mutable std::optional<bool> is_http_fs_;
  mutable std::mutex tokens_mutex_;
  mutable std::vector<std::string> tokens_;
  mutable Deadline token_stale_at_;
  mutable std::atomic<size_t> active_{0};
  mutable std::atomic<bool> has_answered_{false};
};

}  // namespace hbulk
