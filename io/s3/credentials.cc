#include "io/s3/credentials.h"

#include "base/shared_library.h"

namespace hbulk {
namespace {

struct AwsLibrary : SharedLibrary {
  AwsLibrary() : SharedLibrary("libhbulk_aws.so", "hbulk whole, with its lib/hbulk") {}
  decltype(&hbulk::HbulkAwsKeys) const get = Find<decltype(&hbulk::HbulkAwsKeys)>("HbulkAwsKeys");
};

}  // namespace

Result<AwsKeys> KeysOfDefaultChain() {
  HB_ASSIGN(const AwsLibrary* library, SharedLibrary::Get<AwsLibrary>());
  AwsKeys keys;
  if (library->get(&keys)) return keys;
  return Status(Status::Code::kDenied,
                "there are no credentials for S3; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
                "or AWS_PROFILE, or name site files that have fs.s3a.access.key with --conf");
}

}  // namespace hbulk
