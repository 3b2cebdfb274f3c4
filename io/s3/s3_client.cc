#include "io/s3/s3_client.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/text.h"
#include "io/net/retry.h"

namespace hbulk {
namespace {

// A page of 1,000 keys, each of 1,024 bytes that are all percent-encoded, is smaller.
constexpr size_t kMaxXmlSize = 8 * kMiB;

// A region becomes a part of a host's name.
bool IsRegionName(std::string_view name) {
  return !name.empty() &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == name.npos;
}

}  // namespace

Result<HttpReply> S3Client::Send(const S3Request& request, bool* was_repeated) {
  size_t attempts = 0;
  const auto attempt = [&] {
    if (attempts++ > 0 && was_repeated != nullptr) *was_repeated = true;
    return Attempt(request);
  };
  // A busy server has answered, so the first attempt decides how patient to be.
  Result<HttpReply> first = attempt();
  return IsTransient(first.status()) ? Retry(config_.timeout, attempt, has_answered_) : first;
}

Result<std::vector<S3Page::Entry>> S3Client::ListAll(S3Fields query) {
  query["encoding-type"] = "url";
  std::vector<S3Page::Entry> entries;
  for (S3Fields start;;) {
    S3Request request{.query = query};
    request.query.insert_range(start);
    HB_ASSIGN(const HttpReply reply, Send(request));
    HB_ASSIGN(S3Page page, ParseS3Page(reply.body));
    entries.append_range(page.entries);
    if (page.next.empty()) return entries;
    if (page.next == start)
      return IoError("the server sends one page of a listing again and again");
    start = std::move(page.next);
  }
}

Result<HttpReply> S3Client::Attempt(const S3Request& request) {
  std::unique_lock lock(mutex_);
  const std::string region = region_;
  lock.unlock();
  if (settings_.endpoint.empty() && !IsRegionName(region))
    return UsageError("{} is not the name of a region; correct AWS_REGION", Quote(region));
  const Path endpoint = !settings_.endpoint.empty()
                            ? settings_.endpoint
                            : StrFormat("https://s3.{}.amazonaws.com{}", region,
                                        region.starts_with("cn-") ? ".cn" : "");
  // No certificate matches a host whose bucket has a dot, and an IP address has no subdomains.
  const std::string server = endpoint.authority();
  const bool is_address =
      server.starts_with('[') || server.find_first_not_of("0123456789.:") == server.npos;
  const bool is_in_path = settings_.is_path_style || is_address || bucket_.contains('.');
  const std::string host = is_in_path ? server : bucket_ + "." + server;
  const std::string path = PercentEncode((is_in_path ? "/" + bucket_ + "/" : "/") + request.key);
  const std::string query = CanonicalQuery(request.query);

  S3Fields headers = request.headers;
  headers["host"] = host;
  // A hash of the body would cost a second reading. TLS guards the bytes, and HFiles have
  // checksums.
  headers["x-amz-content-sha256"] = "UNSIGNED-PAYLOAD";
  HB_ASSIGN(const AwsKeys keys, settings_.keys ? *settings_.keys : KeysOfDefaultChain());
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  if (!keys.access.empty()) Sign({request.method, path, query, region, now}, keys, headers);
  HB_ASSIGN(HttpReply reply, http_.Send({.method = request.method,
                                         .url = StrFormat("{}://{}{}{}{}", endpoint.scheme(), host,
                                                          path, query.empty() ? "" : "?", query),
                                         .headers = std::move(headers),
                                         .body = request.body,
                                         .max_reply_size = kMaxXmlSize + request.object_bytes,
                                         .likely_reply_size = request.object_bytes,
                                         .limiter = config_.upload_limiter.get()}));
  has_answered_ = true;
  // A slow copy or completion answers 200 at once, and may then send an error.
  const bool may_fail_late = std::string_view(request.method).starts_with('P');
  if (reply.status / 100 == 2 && !(may_fail_late && ParseS3Error(reply.body))) return reply;
  return Explain(reply, region);
}

Status S3Client::Explain(const HttpReply& reply, const std::string& region) {
  // The reply to a HEAD has no body. Of the others only the code and the message are shown, since
  // the rest may repeat the request with its session token.
  const S3Error error = ParseS3Error(reply.body).value_or(S3Error());
  const std::string said =
      error.code.empty() ? StrFormat("HTTP {}", reply.status) : Escape(error.code);
  const std::string named = reply.Header("x-amz-bucket-region");
  const std::string& right = named.empty() ? error.region : named;
  if ((reply.status / 100 == 3 || reply.status == 400) && IsRegionName(right) && right != region) {
    if (!settings_.region.empty()) {
      return UsageError(
          "the bucket {} is in the region {}, and not in {}; correct AWS_REGION, or "
          "fs.s3a.endpoint.region if the site files have it",
          bucket_, right, Quote(region));
    }
    const std::lock_guard lock(mutex_);
    region_ = right;
    return UnavailableError("the bucket {} is in the region {}", bucket_, right);
  }
  if (error.code == "NoSuchBucket")
    return IoError("there is no bucket {}; check its name and the endpoint, or make it", bucket_);
  if (reply.status == 404) return {Status::Code::kNotFound, "there is no such object"};
  if (reply.status == 412 || reply.status == 416) return ConflictError("S3 answers {}", said);
  if (error.code == "RequestTimeTooSkewed")
    return IoError("S3 answers {}; set this machine's clock", said);
  if (reply.status == 403 || error.code == "ExpiredToken") {
    return {Status::Code::kDenied,
            StrFormat(
                "S3 denies access ({}); check that the keys are right and have not expired, "
                "and that they may list, read, write and delete in the bucket {} as this job needs",
                said, bucket_)};
  }
  if ((reply.status >= 500 && reply.status != 501) || reply.status == 429 ||
      error.code == "RequestTimeout" || error.code == "InternalError" || error.code == "SlowDown" ||
      error.code == "ConditionalRequestConflict")
    return UnavailableError("S3 answers {}", said);
  if (error.code.empty())
    return IoError("the server answers {}, and not as S3 does; check the endpoint", said);
  return IoError("S3 answers {}: {}", said, Printable(error.message));
}

}  // namespace hbulk
