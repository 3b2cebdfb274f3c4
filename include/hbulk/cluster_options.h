#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace hbulk {

// How to find a cluster. Each list of addresses is HOST[:PORT][,...], and outranks the
// configuration. No address is ever guessed.
struct ClusterOptions {
  // Directories that hold the site files (hbase-site.xml, core-site.xml and hdfs-site.xml), or the
  // files themselves. The default is $HBASE_CONF_DIR and $HADOOP_CONF_DIR.
  std::vector<std::string> conf_dirs;
  std::map<std::string, std::string> properties;  // Overrides the site files.
  std::string zookeeper;  // May end in /PARENT, if the parent znode is not /hbase.
  std::string master;
  std::string webhdfs;  // NameNodes, or HttpFS gateways. May start with http:// or https://.
  std::string thrift;   // Thrift2 gateways. If set, all access to tables goes through them.
  std::optional<bool> thrift_compact;
  std::optional<bool> thrift_framed;

  std::string user;  // By default $HADOOP_USER_NAME, or else the login name.

  // Used if the site files ask for Kerberos. Without a keytab, the tickets from kinit are used.
  std::string keytab;
  std::string principal;
  // A delegation token, as WebHDFS's URLs take it. With it, HDFS needs no ticket.
  std::string hdfs_token;
  bool tls = false;  // Uses TLS for HBase's RPC, even if the site files do not ask for it.
  // The trusted authorities, and the client's certificate and key. They override the trust store
  // and key store of the site files. Each is a PEM or PKCS#12 file; any password comes from
  // $HBULK_TLS_PASSWORD.
  std::string tls_ca;
  std::string tls_cert;
  // Limits one call, and also how long hbulk keeps retrying while a server is unavailable.
  std::chrono::milliseconds timeout = std::chrono::minutes(2);
  uint64_t max_rate = 0;  // Bytes a second for all of a job's uploads. Zero is no limit.
};

// Whether a property holds a password or a key, so that its value must never be printed.
inline bool IsSecretProperty(std::string_view key) {
  return key.contains("assword") || key.contains("ecret") || key.contains(".account.key") ||
         key.ends_with("access.key") || key.ends_with("session.token") ||
         key.ends_with("encryption.key");
}

}  // namespace hbulk
