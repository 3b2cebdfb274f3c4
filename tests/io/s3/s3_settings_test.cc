#include "io/s3/s3_settings.h"

#include "tests/support/testing.h"

namespace hbulk {
namespace {

Result<S3Settings> SettingsFrom(const std::map<std::string, std::string>& properties) {
  SiteConfig site;
  for (const auto& [key, value] : properties) site.Set(key, value);
  return S3Settings::Resolve(site, "lake");
}

TEST(S3Settings, ABucketsOwnKeyOutranksAGeneralOneAndTravelsToExecutors) {
  const S3Settings settings = Ok(SettingsFrom({
      {"fs.s3a.endpoint", "general"},
      {"fs.s3a.bucket.lake.endpoint", "own:9000"},
      {"fs.s3a.connection.ssl.enabled", "false"},
      {"fs.s3a.encryption.algorithm", "AES256"},
      {"fs.s3a.bucket.lake.server-side-encryption-algorithm", "SSE-KMS"},
  }));
  for (const S3Settings& one : {settings, Ok(SettingsFrom(settings.AsProperties()))}) {
    EXPECT_EQ(one.endpoint, "http://own:9000");
    EXPECT_EQ(one.new_object_headers.at("x-amz-server-side-encryption"), "aws:kms");
  }
}

TEST(S3Settings, RefusesByNameWhatItCannotHonour) {
  for (const auto& [key, value] :
       {std::pair("fs.s3a.encryption.algorithm", "SSE-C"),
        std::pair("fs.s3a.encryption.algorithm", "CSE-KMS"),
        std::pair("fs.s3a.encryption.context", "a=b"), std::pair("fs.s3a.proxy.host", "proxy")})
    EXPECT_THAT(ErrorOf(SettingsFrom({{key, value}})), HasSubstr(key));
}

}  // namespace
}  // namespace hbulk
