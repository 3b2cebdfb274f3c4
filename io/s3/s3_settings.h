#pragma once

#include <optional>

#include "io/net/site_config.h"
#include "io/s3/signature.h"

namespace hbulk {

// How to reach one bucket. The fs.s3a keys of the site files outrank AWS's environment variables,
// which outrank the profile in AWS's config file.
struct S3Settings {
  // Contacts no server.
  static Result<S3Settings> Resolve(const SiteConfig& site, const std::string& bucket);

  // The fs.s3a keys from which Resolve gets these settings on another machine. They hold secrets.
  std::map<std::string, std::string> AsProperties() const;

  std::string endpoint;  // Empty for AWS itself, or else http[s]://HOST[:PORT].
  std::string region;    // Empty if nothing names one.
  bool is_path_style = false;
  std::string authorities;      // A PEM file. If it is empty, the machine's authorities count.
  std::optional<AwsKeys> keys;  // Nothing if they come from KeysOfDefaultChain.
  std::string encryption;       // As S3A names it. If it is empty, the bucket's default holds.
  std::string encryption_key;
  S3Fields new_object_headers;  // They ask for that encryption.
};

}  // namespace hbulk
