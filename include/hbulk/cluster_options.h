#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace hbulk {

// How to find a cluster. Each list of addresses is HOST[:PORT][,...], and outranks the
// configuration. No address is ever guessed.
struct ClusterOptions {
  // Directories with hbase-site.xml, core-site.xml and hdfs-site.xml, or single such files. By
  // default, those that $HBASE_CONF_DIR and $HADOOP_CONF_DIR name.
  std::vector<std::string> conf_dirs;
  std::map<std::string, std::string> properties;  // These outrank the site files.
  std::string zookeeper;  // May end in /PARENT, for another parent znode than /hbase.
  std::string master;
  std::string webhdfs;  // NameNodes, or HttpFS gateways. May start with http:// or https://.
  std::string thrift;   // Thrift2 gateways. With one, tables are reached through it alone.
  std::optional<bool> thrift_compact;
  std::optional<bool> thrift_framed;

  std::string user;  // By default $HADOOP_USER_NAME, or else the login name.

  // Where the site files ask for Kerberos: without a keytab, the tickets of kinit serve.
  std::string keytab;
  std::string principal;
  bool tls = false;      // For HBase's RPC, even if the site files do not ask for it.
  std::string tls_ca;    // These two outrank the site files' stores. They are PEM or PKCS#12, with
  std::string tls_cert;  // any password in $HBULK_TLS_PASSWORD.
  // For one call, and also for how long to keep trying while a server is unavailable.
  std::chrono::milliseconds timeout = std::chrono::minutes(2);
};

// Such a property is never printed.
inline bool IsSecretProperty(std::string_view key) { return key.contains("assword"); }

}  // namespace hbulk
