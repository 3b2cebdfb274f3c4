#pragma once

#include <string>
#include <vector>

#include "hbulk/cluster/address.h"
#include "hbulk/cluster/options.h"
#include "hbulk/cluster/site_config.h"

namespace hbulk {

// The options and the site files, settled into addresses. Nothing is contacted.
struct ClusterConfig {
  static Result<ClusterConfig> Resolve(const ClusterOptions& options);

  // The WebHDFS servers for hdfs://authority/.
  Result<std::vector<Address>> WebHdfsServers(const std::string& authority) const;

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
  std::vector<Address> webhdfs;  // If given, these serve every hdfs:// path.
};

}  // namespace hbulk
