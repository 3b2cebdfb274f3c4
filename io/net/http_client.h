#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/local_file.h"
#include "base/text.h"
#include "hbulk/file.h"
#include "io/net/rate_limiter.h"
#include "io/net/tls.h"

namespace hbulk {

struct HttpRequest {
  std::string method;
  std::string url;
  std::map<std::string, std::string> headers;
  const RandomAccessFile* body = nullptr;
  size_t max_reply_size = 0;
  size_t likely_reply_size = 0;
  bool negotiate = false;          // By SPNEGO, with this thread's Kerberos ticket.
  RateLimiter* limiter = nullptr;  // For the body, if it is not null.
};

struct HttpReply {
  // Requires a name in lower case. Returns an empty text if there is no such header.
  std::string Header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }

  int status = 0;
  std::string location;
  std::map<std::string, std::string> headers;
  std::string body;
};

// HTTP and HTTPS on libcurl, reusing connections. It follows no redirect and uses no proxy.
// Thread-safe.
class HttpClient {
 public:
  // The authorities whose certificates are trusted.
  struct Trust {
    // An empty store means the machine's authorities.
    static Result<Trust> Of(const KeyStore& store);

    std::string file;           // In PEM.
    bool is_exclusive = false;  // The machine's directory of authorities does not count.
    std::shared_ptr<const LocalFile> holder;
    std::string_view cure;  // For an untrusted certificate, if --tls-ca is not the cure.
  };

  // A transfer fails once it has made no progress for `timeout`.
  HttpClient(std::chrono::milliseconds timeout, Trust trust)
      : timeout_(timeout), trust_(std::move(trust)) {}
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  // Any HTTP status is a success here. Fails with kUnavailable if nothing was sent, and with
  // kNoReply if something may have been.
  Result<HttpReply> Send(const HttpRequest& request);

 private:
  std::chrono::milliseconds timeout_;
  Trust trust_;
  std::mutex mutex_;
  std::vector<void*> idle_handles_;
};

}  // namespace hbulk
