#pragma once

#include <string>
#include <vector>

#include "hbulk/cluster_options.h"
#include "io/address.h"
#include "io/net/kerberos.h"
#include "io/net/site_config.h"
#include "io/net/tls.h"

namespace hbulk {

enum class Protection : uint8_t { kAuthentication, kIntegrity, kPrivacy };

// A kind of server that demands Kerberos, and the properties that say how.
struct SecureService {
  std::string principal;        // Its host may be _HOST.
  std::set<Protection> levels;  // Those that will do; at least one.
  std::string_view principal_key;
  std::string_view protection_key;
};

// The options and the site files, settled into addresses. Nothing is contacted.
struct ClusterConfig {
  static Result<ClusterConfig> Resolve(const ClusterOptions& options);

  // What hdfs://authority/ is called. Only an empty authority, with no fs.defaultFS, has no name.
  std::string NameOfHdfs(const std::string& authority) const;

  // The names in fs.defaultFS and hbase.rootdir.
  std::vector<std::string> ConfiguredHdfsNames() const;

  // The WebHDFS servers that the site files give for hdfs://authority/.
  Result<std::vector<Address>> WebHdfsServersOfSite(const std::string& authority) const;

  // These fail if the cluster's settings ask for encryption, and that route has none.
  Status CheckWebHdfsIsPrivateEnough() const;
  Status CheckThriftIsPrivateEnough() const;

  bool RpcIsPrivate() const {
    return rpc_over_tls ||
           (secure_master && *secure_master->levels.begin() == Protection::kPrivacy);
  }

  SiteConfig site;
  std::string user;
  std::chrono::milliseconds timeout{};

  // At most one of these three has addresses.
  std::vector<Address> thrift;
  std::vector<Address> registry;  // Servers that answer ClientMetaService.
  std::vector<Address> zookeeper;

  std::string znode_parent;
  bool thrift_compact = false;
  bool thrift_framed = false;
  std::vector<Address> webhdfs;  // Given by the user. They serve one HDFS.
  bool webhdfs_over_https = false;
  bool plain_http_was_chosen = false;
  bool webhdfs_needs_kerberos = false;
  KeyStore webhdfs_trust;

  std::shared_ptr<Kerberos> kerberos;
  std::optional<SecureService> secure_master;  // Present with the next, or not at all.
  std::optional<SecureService> secure_region_servers;
  std::optional<SecureService> secure_thrift;
  bool rpc_over_tls = false;
  KeyStore rpc_trust;
  KeyStore rpc_identity;
};

// Whether two authorities are one name service, or one NameNode.
bool IsSameHdfsName(const std::string& a, const std::string& b);

}  // namespace hbulk
