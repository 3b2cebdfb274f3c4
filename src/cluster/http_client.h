#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "hbulk/base/file.h"

namespace hbulk {

struct HttpRequest {
  std::string method;
  std::string url;
  const RandomAccessFile* body = nullptr;
  size_t max_reply_size = 0;
};

struct HttpReply {
  int status = 0;
  std::string location;
  std::string body;
};

// Plain HTTP on libcurl, reusing connections. It follows no redirect and uses no proxy.
// Thread-safe.
class HttpClient {
 public:
  // A transfer fails once it has made no progress for `timeout`.
  explicit HttpClient(std::chrono::milliseconds timeout) : timeout_(timeout) {}
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  // Any HTTP status is a success here. Fails with kUnavailable if nothing was sent, and with
  // kNoReply if something may have been.
  Result<HttpReply> Send(const HttpRequest& request);

 private:
  std::chrono::milliseconds timeout_;
  std::mutex mutex_;
  std::vector<void*> idle_handles_;
};

// For a URL's path or a value in its query: all but letters, digits and "-._~/" become %HH.
std::string PercentEncode(std::string_view text);

}  // namespace hbulk
