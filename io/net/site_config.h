#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "hbulk/status.h"

namespace hbulk {

// The properties of Hadoop's and HBase's site files.
class SiteConfig {
 public:
  // Reads core-site.xml, ssl-client.xml, hdfs-site.xml and hbase-site.xml, later ones outranking
  // earlier ones, and follows their XIncludes. Each directory must hold at least one of them. A
  // name that ends in .xml is a file, and is read last.
  static Result<SiteConfig> Load(std::span<const std::string> directories);

  // Trimmed, with ${property}, ${env.NAME} and ${env.NAME:-default} expanded. An empty value counts
  // as absent.
  std::string Get(const std::string& key, std::string_view fallback = "") const;
  bool GetFlag(const std::string& key) const;

  void Set(const std::string& key, std::string value);
  bool empty() const { return values_.empty(); }

 private:
  Status Read(const std::string& path, int depth);

  std::map<std::string, std::string> values_;
  std::set<std::string> final_keys_;
};

}  // namespace hbulk
