#pragma once

#include <atomic>
#include <mutex>

#include "io/net/cluster_config.h"
#include "io/net/http_client.h"
#include "io/s3/s3_replies.h"
#include "io/s3/s3_settings.h"

namespace hbulk {

struct S3Request {
  const char* method = "GET";
  std::string key;  // Empty for the bucket itself.
  S3Fields query;
  S3Fields headers;  // Their names are in lower case.
  const RandomAccessFile* body = nullptr;
  size_t object_bytes = 0;  // How much of an object the reply holds. Any other reply is XML.
};

// Signs and sends the requests for one bucket, and explains S3's errors. Arrow's S3 client is not
// used for this, since it has no conditions, no ETags, no SSE-S3 or SSE-KMS, and no list of
// unfinished uploads. Thread-safe.
class S3Client {
 public:
  // `config` must outlive the client.
  S3Client(const ClusterConfig& config, std::string bucket, S3Settings settings,
           HttpClient::Trust trust)
      : config_(config),
        bucket_(std::move(bucket)),
        settings_(std::move(settings)),
        http_(config.timeout, std::move(trust)),
        region_(settings_.region.empty() ? "us-east-1" : settings_.region) {}

  const std::string& bucket() const { return bucket_; }
  const S3Settings& settings() const { return settings_; }

  // Repeats the request while the server is away or asks for that. If `was_repeated` is not null,
  // it is set once that happens. A missing key or upload is kNotFound, and a condition that does
  // not hold is kConflict.
  Result<HttpReply> Send(const S3Request& request, bool* was_repeated = nullptr);

  // The entries of every page of the listing that `query` names.
  Result<std::vector<S3Page::Entry>> ListAll(S3Fields query);

 private:
  Result<HttpReply> Attempt(const S3Request& request);
  Status Explain(const HttpReply& reply, const std::string& region);

  const ClusterConfig& config_;
  std::string bucket_;
  S3Settings settings_;
  HttpClient http_;
  std::atomic<bool> has_answered_ = false;
  std::mutex mutex_;
  std::string region_;  // Unless the settings name one, S3's answer corrects it.
};

}  // namespace hbulk
