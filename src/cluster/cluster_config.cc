#include "hbulk/cluster/cluster_config.h"

#include <pwd.h>
#include <unistd.h>

#include <cstdlib>

#include "hbulk/base/errors.h"
#include "hbulk/base/text.h"

namespace hbulk {
namespace {

constexpr uint16_t kThriftPort = 9090;
constexpr uint16_t kWebHdfsPort = 9870;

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

}  // namespace

Result<ClusterConfig> ClusterConfig::Resolve(const ClusterOptions& options) {
  std::vector<std::string> directories = options.conf_dirs;
  for (const char* variable : {"HADOOP_CONF_DIR", "HBASE_CONF_DIR"}) {
    if (options.conf_dirs.empty() && !Environment(variable).empty()) {
      directories.push_back(Environment(variable));
    }
  }
  ClusterConfig config{.user = options.user, .timeout = options.timeout};
  HB_ASSIGN(config.site, SiteConfig::Load(directories));
  if (config.user.empty()) config.user = Environment("HADOOP_USER_NAME");
  if (config.user.empty()) config.user = LoginName();
  if (!config.site.empty()) config.site.Set("user.name", config.user);
  HB_TRY(FindHBase(options, config));
  HB_ASSIGN(config.webhdfs, Address::ParseList(options.webhdfs, kWebHdfsPort).Within("--webhdfs"));
  config.thrift_compact =
      options.thrift_compact.value_or(config.site.GetFlag("hbase.regionserver.thrift.compact"));
  config.thrift_framed =
      options.thrift_framed.value_or(config.site.GetFlag("hbase.regionserver.thrift.framed"));
  return config;
}

Result<std::vector<Address>> ClusterConfig::WebHdfsServers(const std::string& authority) const {
  if (ToLower(site.Get("hadoop.security.authentication")) == "kerberos" ||
      site.Get("dfs.http.policy") == "HTTPS_ONLY") {
    return UnsupportedError("this HDFS needs Kerberos or HTTPS, which hbulk lacks");
  }
  if (!webhdfs.empty()) return webhdfs;
  const std::string default_authority = Uri::Parse(site.Get("fs.defaultFS")).authority;
  const std::string& name = authority.empty() ? default_authority : authority;
  const std::string prefix = "dfs.namenode.http-address";

  std::string list;
  const std::string namenodes = site.Get("dfs.ha.namenodes." + name);
  for (const std::string_view id : Split(namenodes, ',')) {
    list += site.Get(fmt::format("{}.{}.{}", prefix, name, Trim(id))) + ",";
  }
  list += site.Get(prefix + "." + name);
  HB_ASSIGN(std::vector<Address> servers, Address::ParseList(list, kWebHdfsPort));
  if (!servers.empty()) return servers;

  // The plain key describes the configured NameNode, and no other.
  const auto host_of = [](const std::string& text) { return text.substr(0, text.rfind(':')); };
  const bool configured = !name.empty() && namenodes.empty() &&
                          (host_of(name) == host_of(default_authority) ||
                           name == Uri::Parse(site.Get("hbase.rootdir")).authority);
  if (!configured) {
    return UsageError(
        "the web address of hdfs://{} is not known; give --webhdfs HOST:PORT, or "
        "--conf with its hdfs-site.xml",
        name);
  }
  HB_ASSIGN(Address server, Address::Parse(site.Get(prefix, "0.0.0.0"), kWebHdfsPort));
  if (server.host == "0.0.0.0") {
    HB_ASSIGN(server, Address::Parse(host_of(name), server.port));
  }
  return std::vector{server};
}

}  // namespace hbulk
