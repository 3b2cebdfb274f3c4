#include "io/s3/signature.h"

#include <sha2.h>

#include <algorithm>
#include <vector>

#include "base/format.h"
#include "base/text.h"

namespace hbulk {
namespace {

std::string Sha256(std::string_view bytes) {
  SHA2_CTX context;
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256Init(&context);
  SHA256Update(&context, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  SHA256Final(reinterpret_cast<uint8_t*>(digest.data()), &context);
  return digest;
}

// RFC 2104. libmd has the hash alone, and OpenSSL is not loaded for plain HTTP.
std::string Hmac(std::string key, std::string_view message) {
  if (key.size() > SHA256_BLOCK_LENGTH) key = Sha256(key);
  key.resize(SHA256_BLOCK_LENGTH);
  const auto masked = [&](char mask) {
    std::string block = key;
    for (char& byte : block) byte = static_cast<char>(byte ^ mask);
    return block;
  };
  return Sha256(masked(0x5C) + Sha256(masked(0x36).append(message)));
}

std::string LowerHex(std::string_view bytes) { return ToLower(Hex(bytes, "")); }

}  // namespace

std::string CanonicalQuery(const S3Fields& query) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : query)
    pairs.push_back(name + "=" + PercentEncode(value, /*keeps_slashes=*/false));
  return Join(pairs, "&");
}

void Sign(const RequestToSign& request, const AwsKeys& keys, S3Fields& headers) {
  const std::string time = std::format("{:%Y%m%dT%H%M%SZ}", request.time);
  headers["x-amz-date"] = time;
  if (!keys.session_token.empty()) headers["x-amz-security-token"] = keys.session_token;
  std::string lines;
  std::vector<std::string> names;
  for (const auto& [name, value] : headers) {
    lines += StrFormat("{}:{}\n", name, value);
    names.push_back(name);
  }
  const std::string canonical =
      StrFormat("{}\n{}\n{}\n{}\n{}\n{}", request.method, request.path, request.query, lines,
                Join(names, ";"), headers.at("x-amz-content-sha256"));
  const std::string scope = StrFormat("{}/{}/s3/aws4_request", time.substr(0, 8), request.region);
  std::string key = "AWS4" + keys.secret;
  for (const std::string_view part : Split(scope, '/')) key = Hmac(key, part);
  const std::string signature = Hmac(
      key, StrFormat("AWS4-HMAC-SHA256\n{}\n{}\n{}", time, scope, LowerHex(Sha256(canonical))));
  headers["authorization"] =
      StrFormat("AWS4-HMAC-SHA256 Credential={}/{},SignedHeaders={},Signature={}", keys.access,
                scope, Join(names, ";"), LowerHex(signature));
}

}  // namespace hbulk
