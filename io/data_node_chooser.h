#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <string>

#include "io/net/http_client.h"

namespace hbulk {

// DataNodes by their IP addresses, since a NameNode ignores a host's name in `excludedatanodes`.
using DataNodes = std::set<std::string>;

// The IP address of the server that `url` leads to.
std::string DataNodeOf(const std::string& url);

// Steers a NameNode to one DataNode. WebHDFS lets a client only exclude DataNodes, so this learns
// the cluster's from the NameNode's redirects, and excludes all but the one that is wanted. Bytes
// thus never go to a server that the NameNode has not named. Thread-safe.
class DataNodeChooser {
 public:
  // Sends one request to the NameNode, which excludes these DataNodes.
  using Request = std::function<Result<HttpReply>(const DataNodes& excluded)>;

  // Returns a redirect to the DataNode on `host`. If `host` is empty, has no DataNode or is among
  // the `failed`, returns what the NameNode answers when only the `failed` are excluded.
  Result<HttpReply> Ask(const Request& request, const std::string& host, const DataNodes& failed);

 private:
  std::mutex mutex_;
  DataNodes known_;
};

}  // namespace hbulk
