#pragma once

#include <string>
#include <vector>

#include "hbulk/cluster_options.h"
#include "io/address.h"
#include "io/net/kerberos.h"
#include "io/net/rate_limiter.h"
#include "io/net/site_config.h"
#include "io/net/tls.h"

namespace hbulk {

// SASL's quality of protection, weakest first.
enum class Protection : uint8_t { kAuthentication, kIntegrity, kPrivacy };

// A kind of server that demands Kerberos, and the properties that say how.
struct SecureService {
  std::string principal;        // Its host may be _HOST.
  std::set<Protection> levels;  // The acceptable levels; at least one.
  std::string_view principal_key;
  std::string_view protection_key;
};

// The options and the site files, resolved into addresses and settings. Resolve contacts no server.
struct ClusterConfig {
  static Result<ClusterConfig> Resolve(const ClusterOptions& options);

  // Returns `authority`, or if it is empty the authority of fs.defaultFS, which may be empty too.
  std::string NameOfHdfs(const std::string& authority) const;

  // The authorities of fs.defaultFS and hbase.rootdir, for those that are hdfs:// URIs.
  std::vector<std::string> ConfiguredHdfsNames() const;

  // The WebHDFS servers that the site files give for hdfs://authority/.
  Result<std::vector<Address>> WebHdfsServersOfSite(const std::string& authority) const;

  // Each fails if the cluster's settings ask for encryption, and WebHDFS or Thrift would have none.
  Status CheckWebHdfsIsPrivateEnough() const;
  Status CheckThriftIsPrivateEnough() const;

  SiteConfig site;
  std::string user;
  std::chrono::milliseconds timeout{};
  std::shared_ptr<RateLimiter> upload_limiter;  // Null without --max-rate.

  // At most one of these three has addresses.
  std::vector<Address> thrift;
  std::vector<Address> registry;  // Servers that answer ClientMetaService.
  std::vector<Address> zookeeper;

  std::string znode_parent;
  bool thrift_compact = false;
  bool thrift_framed = false;
  std::vector<Address> webhdfs;  // From --webhdfs. All of them serve one HDFS.
  std::string knox_topology;     // The path that follows those addresses, such as /gateway/default.
  bool webhdfs_over_https = false;
  bool plain_http_was_chosen = false;  // The user wrote http:// in --webhdfs.
  bool webhdfs_needs_kerberos = false;
  std::string webhdfs_token;  // If set, it stands in for a ticket.
  KeyStore webhdfs_trust;

  std::shared_ptr<Kerberos> kerberos;
  std::optional<SecureService> secure_master;  // Set together with secure_region_servers.
  std::optional<SecureService> secure_region_servers;
  std::optional<SecureService> secure_thrift;
  bool rpc_over_tls = false;
  KeyStore rpc_trust;
  KeyStore rpc_identity;
  SecureService secure_zookeeper;  // Used only if ZooKeeper demands Kerberos.
  bool zookeeper_over_tls = false;
  KeyStore zookeeper_trust;
  KeyStore zookeeper_identity;
};

// Whether two authorities are one name service, or one NameNode.
bool IsSameHdfsName(const std::string& a, const std::string& b);

}  // namespace hbulk
