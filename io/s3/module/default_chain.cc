// AWS's credential chain, from the SDK that Arrow's S3 library carries.
#include <arrow/filesystem/s3fs.h>

#include <mutex>
#include <utility>

#include "io/s3/credentials.h"

namespace hbulk {
namespace {

// Returns null if the SDK cannot start.
const arrow::fs::S3Options* StartChain() {
  if (!arrow::fs::EnsureS3Initialized().ok()) return nullptr;
  // The SDK must end after its last provider, and before its own static objects.
  static const struct Sdk {
    ~Sdk() { (void)arrow::fs::EnsureS3Finalized(); }
  } kSdk;
  static const arrow::fs::S3Options kOptions = arrow::fs::S3Options::Defaults();
  return &kOptions;
}

}  // namespace

bool HbulkAwsKeys(AwsKeys* keys) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  static const arrow::fs::S3Options* const kChain = StartChain();
  if (kChain == nullptr) return false;
  // Each call asks the chain anew, so the keys may be renewed between two of them.
  for (keys->access = kChain->GetAccessKey(); !keys->access.empty();) {
    keys->secret = kChain->GetSecretKey();
    keys->session_token = kChain->GetSessionToken();
    const std::string before = std::exchange(keys->access, kChain->GetAccessKey());
    if (before == keys->access) return true;
  }
  return false;
}

}  // namespace hbulk
