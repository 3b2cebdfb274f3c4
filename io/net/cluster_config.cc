#include "io/net/cluster_config.h"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>

#include "base/errors.h"
#include "base/path.h"
#include "base/text.h"
#include "io/net/channel.h"

namespace hbulk {
namespace {

constexpr uint16_t kNameNodePort = 8020;
constexpr uint16_t kThriftPort = 9090;
constexpr uint16_t kWebHdfsPort = 9870;
constexpr uint16_t kSecureWebHdfsPort = 9871;

std::string Environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string LoginName() {
  const passwd* account = getpwuid(geteuid());
  return account == nullptr ? std::to_string(geteuid()) : account->pw_name;
}

Status FindHBase(const ClusterOptions& options, ClusterConfig& config) {
  const SiteConfig& site = config.site;
  const auto port = [&](const std::string& key, uint16_t fallback) {
    return ParseInteger<uint16_t>(site.Get(key)).value_or(fallback);
  };
  const uint16_t master_port = port("hbase.master.port", 16000);
  if (!options.thrift.empty()) {
    HB_ASSIGN(config.thrift, Address::ParseList(options.thrift, kThriftPort).Within("--thrift"));
    return {};
  }
  if (!options.master.empty()) {
    HB_ASSIGN(config.registry, Address::ParseList(options.master, master_port).Within("--master"));
    return {};
  }
  const std::string quorum =
      options.zookeeper.empty() ? site.Get("hbase.zookeeper.quorum") : options.zookeeper;
  const std::string registry =
      site.Get("hbase.client.bootstrap.servers", site.Get("hbase.masters"));
  const std::string kind = site.Get("hbase.client.registry.impl", "ZKConnectionRegistry");
  if (options.zookeeper.empty() && !registry.empty() &&
      (quorum.empty() || !kind.ends_with("ZKConnectionRegistry"))) {
    HB_ASSIGN(config.registry, Address::ParseList(registry, master_port));
    return {};
  }
  const size_t slash = std::min(quorum.find('/'), quorum.size());
  config.znode_parent =
      slash < quorum.size() ? quorum.substr(slash) : site.Get("zookeeper.znode.parent", "/hbase");
  HB_ASSIGN(config.zookeeper,
            Address::ParseList(quorum.substr(0, slash),
                               port("hbase.zookeeper.property.clientPort", 2181)));
  return {};
}

Status FindWebHdfs(const ClusterOptions& options, ClusterConfig& config) {
  const std::string policy = ToLower(config.site.Get("dfs.http.policy"));
  const std::string scheme = Path(options.webhdfs).scheme();
  config.webhdfs_over_https = scheme == "https" || (scheme != "http" && policy.contains("https"));
  config.plain_http_was_chosen = scheme == "http";
  std::string list = options.webhdfs;
  const std::string prefix = config.webhdfs_over_https ? "https://" : "http://";
  for (size_t at = 0; (at = list.find(prefix)) != std::string::npos;) list.erase(at, prefix.size());
  if (const size_t slash = list.find('/'); slash != std::string::npos) {
    const std::string path = list.substr(slash);
    if (path.contains(',') || path.contains("//"))
      return UsageError("--webhdfs: write Knox as https://HOST:PORT,HOST:PORT/gateway/TOPOLOGY");
    config.knox_topology =
        path.substr(0, std::min(path.rfind("/webhdfs/v1"), path.find_last_not_of('/') + 1));
    list.resize(slash);
  }
  HB_ASSIGN(config.webhdfs,
            Address::ParseList(list, config.webhdfs_over_https ? kSecureWebHdfsPort : kWebHdfsPort)
                .Within("--webhdfs"));
  return {};
}

Result<SecureService> ServiceOf(const SiteConfig& site, const char* principal_key,
                                const char* protection_key) {
  SecureService service{site.Get(principal_key), {}, principal_key, protection_key};
  constexpr auto kNames = std::to_array<std::string_view>(
      {"authentication", "integrity", "privacy", "auth", "auth-int", "auth-conf"});
  const std::string list = ToLower(site.Get(protection_key, kNames[0]));
  for (const std::string_view name : Split(list, ',')) {
    const size_t number = std::ranges::find(kNames, Trim(name)) - kNames.begin();
    if (number == kNames.size()) {
      return UsageError("{} is {}, which is not authentication, integrity or privacy",
                        protection_key, Quote(name));
    }
    service.levels.insert(static_cast<Protection>(number % 3));
  }
  return service;
}

Status FindSecurity(const ClusterOptions& options, ClusterConfig& config) {
  const SiteConfig& site = config.site;
  const auto store = [&](const std::string& given, const std::string& key) {
    KeyStore found{given.empty() ? site.Get(key + ".location") : given,
                   Environment("HBULK_TLS_PASSWORD")};
    if (given.empty() || found.password.empty())
      found.password = site.Get(key + ".password", found.password);
    return found;
  };
  config.rpc_over_tls =
      options.tls || !options.tls_cert.empty() || site.GetFlag("hbase.client.netty.tls.enabled");
  config.rpc_trust = store(options.tls_ca, "hbase.rpc.tls.truststore");
  config.rpc_identity = store(options.tls_cert, "hbase.rpc.tls.keystore");
  config.webhdfs_trust = store(options.tls_ca, "ssl.client.truststore");

  const std::string keeper = "hbase.zookeeper.property.";
  config.zookeeper_over_tls = site.GetFlag(keeper + "client.secure");
  config.zookeeper_trust = store(options.tls_ca, keeper + "ssl.trustStore");
  config.zookeeper_identity = store(options.tls_cert, keeper + "ssl.keyStore");
  constexpr const char* kKeeperPrincipal = "hbase.zookeeper.property.server.principal";
  config.secure_zookeeper = {
      site.Get(kKeeperPrincipal, site.Get(keeper + "sasl.client.username", "zookeeper") + "/_HOST"),
      {Protection::kAuthentication},
      kKeeperPrincipal,
      "zookeeper.sasl.qop"};

  config.kerberos = std::make_shared<Kerberos>(options.keytab, options.principal);
  config.webhdfs_token = options.hdfs_token;
  config.webhdfs_needs_kerberos = SameName(site.Get("hadoop.security.authentication"), "kerberos");
  if (SameName(site.Get("hbase.security.authentication"), "kerberos")) {
    for (const auto& [service, key] :
         {std::pair(&config.secure_master, "hbase.master.kerberos.principal"),
          std::pair(&config.secure_region_servers, "hbase.regionserver.kerberos.principal")}) {
      HB_ASSIGN(*service, ServiceOf(site, key, "hbase.rpc.protection"));
      // RPC calls may carry a delegation token that came over HTTPS, so use the strongest level.
      if (config.webhdfs_over_https && !config.rpc_over_tls)
        (*service)->levels = {*(*service)->levels.rbegin()};
    }
  }
  if (!site.Get("hbase.thrift.security.qop").empty()) {
    HB_ASSIGN(config.secure_thrift,
              ServiceOf(site, "hbase.thrift.kerberos.principal", "hbase.thrift.security.qop"));
  }
  const bool secure = config.webhdfs_needs_kerberos || config.secure_master || config.secure_thrift;
  if (!options.keytab.empty() && !secure) {
    return UsageError(
        "--keytab is for Kerberos, which the site files do not ask for; name the cluster's own "
        "with --conf");
  }
  if (!options.principal.empty() && options.keytab.empty())
    return UsageError("--principal goes with --keytab");
  if (!options.user.empty() && secure)
    return UsageError("under Kerberos the ticket says who you are; leave out --user");
  return {};
}

// Of a list of levels, Hadoop's and HBase's own clients take the first that the server offers.
bool PrefersPrivacy(const SiteConfig& site, const std::string& key) {
  const std::string list = ToLower(site.Get(key));
  const std::string_view first = Trim(std::string_view(list).substr(0, list.find(',')));
  return first == "privacy" || first == "auth-conf";
}

}  // namespace

bool IsSameHdfsName(const std::string& a, const std::string& b) {
  const Result<Address> first = Address::Parse(a, kNameNodePort);
  const Result<Address> second = Address::Parse(b, kNameNodePort);
  if (!first.ok() || !second.ok()) return a == b;
  return first->port == second->port &&
         (SameName(first->host, second->host) ||
          LookUp(first->host, HostForm::kNumeric) == LookUp(second->host, HostForm::kNumeric));
}

Result<ClusterConfig> ClusterConfig::Resolve(const ClusterOptions& options) {
  std::vector<std::string> directories = options.conf_dirs;
  for (const char* variable : {"HADOOP_CONF_DIR", "HBASE_CONF_DIR"}) {
    if (options.conf_dirs.empty() && !Environment(variable).empty()) {
      directories.push_back(Environment(variable));
    }
  }
  ClusterConfig config{.user = options.user, .timeout = options.timeout};
  if (options.max_rate > 0) config.upload_limiter = std::make_shared<RateLimiter>(options.max_rate);
  HB_ASSIGN(config.site, SiteConfig::Load(directories));
  for (const auto& [key, value] : options.properties) config.site.Set(key, value);
  if (config.user.empty()) config.user = Environment("HADOOP_USER_NAME");
  if (config.user.empty()) config.user = LoginName();
  if (!config.site.empty()) config.site.Set("user.name", config.user);
  HB_TRY(FindHBase(options, config));
  HB_TRY(FindWebHdfs(options, config));
  HB_TRY(FindSecurity(options, config));
  config.thrift_compact =
      options.thrift_compact.value_or(config.site.GetFlag("hbase.regionserver.thrift.compact"));
  config.thrift_framed =
      options.thrift_framed.value_or(config.site.GetFlag("hbase.regionserver.thrift.framed"));
  return config;
}

Status ClusterConfig::CheckWebHdfsIsPrivateEnough() const {
  if (webhdfs_over_https || plain_http_was_chosen) return {};
  std::string demand = rpc_over_tls ? "TLS for HBase" : "";
  if (site.GetFlag("dfs.encrypt.data.transfer")) demand = "dfs.encrypt.data.transfer";
  for (const char* key :
       {"hadoop.rpc.protection", "hbase.rpc.protection", "dfs.data.transfer.protection"}) {
    if (PrefersPrivacy(site, key)) demand = key;
  }
  if (demand.empty()) return {};
  return UnsupportedError(
      "the cluster's settings ask for encryption ({}), but WebHDFS would carry the data over plain "
      "HTTP; give --webhdfs https://HOST:PORT or, to send it in the clear, --webhdfs "
      "http://HOST:PORT",
      demand);
}

Status ClusterConfig::CheckThriftIsPrivateEnough() const {
  if (secure_thrift && secure_thrift->levels.contains(Protection::kPrivacy)) return {};
  if (!rpc_over_tls && !PrefersPrivacy(site, "hbase.rpc.protection")) return {};
  return UnsupportedError(
      "the cluster's settings ask for encryption, but the Thrift gateway would get the cells "
      "without it; use one with hbase.thrift.security.qop=privacy or, to send them in the clear, "
      "{}",
      rpc_over_tls ? "leave out --tls and --tls-cert, and give --property "
                     "hbase.client.netty.tls.enabled=false"
                   : "give --property hbase.rpc.protection=authentication");
}

std::string ClusterConfig::NameOfHdfs(const std::string& authority) const {
  return authority.empty() ? Path(site.Get("fs.defaultFS")).authority() : authority;
}

std::vector<std::string> ClusterConfig::ConfiguredHdfsNames() const {
  std::vector<std::string> names;
  for (const char* key : {"fs.defaultFS", "hbase.rootdir"}) {
    const Path uri = site.Get(key);
    if (uri.scheme() == "hdfs" && !uri.authority().empty()) names.push_back(uri.authority());
  }
  return names;
}

Result<std::vector<Address>> ClusterConfig::WebHdfsServersOfSite(
    const std::string& authority) const {
  const std::string name = NameOfHdfs(authority);
  const std::string prefix =
      webhdfs_over_https ? "dfs.namenode.https-address" : "dfs.namenode.http-address";
  const uint16_t port = webhdfs_over_https ? kSecureWebHdfsPort : kWebHdfsPort;

  std::string list;
  const std::string namenodes = site.Get("dfs.ha.namenodes." + name);
  for (const std::string_view id : Split(namenodes, ',')) {
    list += site.Get(StrFormat("{}.{}.{}", prefix, name, Trim(id))) + ",";
  }
  list += site.Get(prefix + "." + name);
  HB_ASSIGN(std::vector<Address> servers, Address::ParseList(list, port));
  if (!servers.empty()) return servers;

  // The key without a suffix describes the default NameNode. If it gives only a port, that port is
  // also used for the NameNode in hbase.rootdir.
  HB_ASSIGN(Address server, Address::Parse(site.Get(prefix, "0.0.0.0"), port));
  const bool any_host = server.host == "0.0.0.0";
  std::vector<std::string> known = ConfiguredHdfsNames();
  if (!any_host && !known.empty()) known.resize(1);
  const bool configured =
      namenodes.empty() && std::ranges::any_of(known, std::bind_front(IsSameHdfsName, name));
  if (!configured) {
    return UsageError(
        "the web address of hdfs://{} is not known; give --webhdfs HOST:PORT, or "
        "--conf with its hdfs-site.xml",
        name);
  }
  if (any_host) {
    HB_ASSIGN(const Address name_node, Address::Parse(name, kNameNodePort));
    server.host = name_node.host;
  }
  return std::vector{server};
}

}  // namespace hbulk
