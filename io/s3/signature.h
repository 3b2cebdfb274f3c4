// Version 4 of AWS's signature, for S3.
#pragma once

#include <chrono>
#include <map>
#include <string>

#include "io/s3/credentials.h"

namespace hbulk {

using S3Fields = std::map<std::string, std::string>;

// The query as the URL and the signature both have it: sorted by name, and percent-encoded.
std::string CanonicalQuery(const S3Fields& query);

struct RequestToSign {
  std::string_view method;
  std::string_view path;   // Percent-encoded.
  std::string_view query;  // From CanonicalQuery.
  std::string_view region;
  std::chrono::sys_seconds time;
};

// Adds the date, any session token and the authorization to `headers`. Requires that their names
// are in lower case, and that they include host and x-amz-content-sha256.
void Sign(const RequestToSign& request, const AwsKeys& keys, S3Fields& headers);

}  // namespace hbulk
