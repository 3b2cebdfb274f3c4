#include "io/s3/s3_settings.h"

#include <cstdlib>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/text.h"
#include "io/file_system.h"

namespace hbulk {
namespace {

constexpr const char* kAnonymousProvider =
    "org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider";

std::string AwsVariable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string FirstGiven(std::initializer_list<std::string> choices) {
  const auto* given = std::ranges::find_if_not(choices, &std::string::empty);
  return given == choices.end() ? "" : *given;
}

// The settings of the chosen profile, and those for S3 in the section of services that it names.
Result<S3Fields> ReadAwsProfile() {
  const Result<std::string> text = ReadSmallFile(
      LocalFiles(),
      FirstGiven({AwsVariable("AWS_CONFIG_FILE"), AwsVariable("HOME") + "/.aws/config"}), kMiB);
  if (text.status().code() == Status::Code::kNotFound) return S3Fields();
  HB_TRY(text.status());
  // A name without a value opens a block of indented settings, which count as BLOCK.NAME.
  std::map<std::string, S3Fields> sections;
  std::string section;
  std::string block;
  for (const std::string_view whole : Split(*text, '\n')) {
    const std::string_view line = Trim(whole);
    const size_t equals = line.find('=');
    if (line.starts_with('[')) {
      section = Trim(line.substr(1, line.find(']') - 1));
      block.clear();
    } else if (equals != line.npos && !line.starts_with('#') && !line.starts_with(';')) {
      const std::string name(Trim(line.substr(0, equals)));
      const std::string_view value = Trim(line.substr(equals + 1));
      if (line.data() == whole.data() || value.empty()) block = value.empty() ? name + "." : "";
      sections[section][block + name] = value;
    }
  }
  const std::string name = FirstGiven({AwsVariable("AWS_PROFILE"), "default"});
  S3Fields profile = sections["profile " + name];
  if (name == "default") profile.merge(sections[name]);
  profile.merge(sections["services " + profile["services"]]);
  return profile;
}

Status ChooseEncryption(S3Settings& settings) {
  const std::map<std::string, std::string> known = {
      {"AES256", "AES256"}, {"SSE-KMS", "aws:kms"}, {"DSSE-KMS", "aws:kms:dsse"}};
  if (settings.encryption.empty()) return {};
  if (!known.contains(settings.encryption)) {
    // A key that was put in the wrong property must not be shown.
    return UnsupportedError(
        "fs.s3a.encryption.algorithm asks for an encryption that hbulk lacks; it has AES256, "
        "SSE-KMS and DSSE-KMS, but neither SSE-C nor encryption on the client");
  }
  settings.new_object_headers["x-amz-server-side-encryption"] = known.at(settings.encryption);
  if (settings.encryption != "AES256" && !settings.encryption_key.empty())
    settings.new_object_headers["x-amz-server-side-encryption-aws-kms-key-id"] =
        settings.encryption_key;
  return {};
}

}  // namespace

Result<S3Settings> S3Settings::Resolve(const SiteConfig& site, const std::string& bucket) {
  // Many settings have an older name too, and the bucket's own outranks both general ones.
  const auto s3a = [&](std::string_view key, std::string_view older = "") {
    const auto get = [&](const std::string& prefix) {
      return site.Get(prefix + std::string(key),
                      older.empty() ? "" : site.Get(prefix + std::string(older)));
    };
    return FirstGiven({get("fs.s3a.bucket." + bucket + "."), get("fs.s3a.")});
  };
  HB_ASSIGN(S3Fields profile, ReadAwsProfile());
  S3Settings settings{
      .endpoint = s3a("endpoint"),
      .region = FirstGiven({s3a("endpoint.region"), AwsVariable("AWS_REGION"),
                            AwsVariable("AWS_DEFAULT_REGION"), profile["region"]}),
      .is_path_style = SameName(s3a("path.style.access"), "true"),
      .authorities = FirstGiven({AwsVariable("AWS_CA_BUNDLE"), profile["ca_bundle"]}),
      .encryption = s3a("encryption.algorithm", "server-side-encryption-algorithm"),
      .encryption_key = s3a("encryption.key", "server-side-encryption.key")};
  std::string& endpoint = settings.endpoint;
  if (endpoint == "s3.amazonaws.com") endpoint.clear();  // S3A's default.
  if (endpoint.empty()) {
    endpoint = FirstGiven({AwsVariable("AWS_ENDPOINT_URL_S3"), AwsVariable("AWS_ENDPOINT_URL"),
                           profile["s3.endpoint_url"], profile["endpoint_url"]});
    if (!endpoint.empty()) settings.is_path_style = profile["s3.addressing_style"] != "virtual";
  }
  if (!endpoint.empty()) {
    const bool is_plain = SameName(s3a("connection.ssl.enabled"), "false");
    const Path url =
        endpoint.contains("://") ? endpoint : (is_plain ? "http://" : "https://") + endpoint;
    if ((url.scheme() != "http" && url.scheme() != "https") || url.authority().empty() ||
        url.authority().contains('@') || url.without_root() != "/")
      return UsageError("the endpoint of S3 must have the form https://HOST[:PORT]");
    endpoint = url.scheme() + "://" + url.authority();
  }
  HB_TRY(ChooseEncryption(settings));

  const std::string providers = s3a("aws.credentials.provider");
  for (const char* key : {"encryption.context", "proxy.host", "accesspoint.arn"}) {
    if (!s3a(key).empty())
      return UnsupportedError(
          "hbulk cannot honour fs.s3a.{0}; to do without, give --property fs.s3a.{0}=", key);
  }
  if (providers.contains("AssumedRoleCredentialProvider")) {
    return UnsupportedError(
        "hbulk cannot assume the role of fs.s3a.assumed.role.arn; give it that role's keys in "
        "AWS's "
        "variables, with --property fs.s3a.aws.credentials.provider= --property "
        "fs.s3a.access.key=");
  }
  const AwsKeys of_site{s3a("access.key"), s3a("secret.key"), s3a("session.token")};
  const AwsKeys of_variables{AwsVariable("AWS_ACCESS_KEY_ID"), AwsVariable("AWS_SECRET_ACCESS_KEY"),
                             AwsVariable("AWS_SESSION_TOKEN")};
  if (providers == kAnonymousProvider) {
    settings.keys.emplace();
  } else if (!of_site.access.empty() || !of_variables.access.empty()) {
    settings.keys = of_site.access.empty() ? of_variables : of_site;
    if (settings.keys->secret.empty()) {
      return UsageError("the access key for S3 has no secret; set {}",
                        of_site.access.empty() ? "AWS_SECRET_ACCESS_KEY" : "fs.s3a.secret.key");
    }
  }
  return settings;
}

std::map<std::string, std::string> S3Settings::AsProperties() const {
  const AwsKeys given = keys.value_or(AwsKeys());
  return {
      {"fs.s3a.endpoint", endpoint},
      {"fs.s3a.endpoint.region", region},
      {"fs.s3a.path.style.access", is_path_style ? "true" : "false"},
      {"fs.s3a.encryption.algorithm", encryption},
      {"fs.s3a.encryption.key", encryption_key},
      {"fs.s3a.aws.credentials.provider", keys && given.access.empty() ? kAnonymousProvider : ""},
      {"fs.s3a.access.key", given.access},
      {"fs.s3a.secret.key", given.secret},
      {"fs.s3a.session.token", given.session_token}};
}

}  // namespace hbulk
