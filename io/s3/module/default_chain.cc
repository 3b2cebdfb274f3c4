// AWS's credential chain, from the SDK that Arrow's S3 library carries.
#include <arrow/filesystem/s3fs.h>

#include <mutex>
#include <optional>
#include <utility>

#include "io/s3/credentials.h"

namespace hbulk {
namespace {

// The SDK must end after its providers. It must also end before Arrow's static objects, some of
// which are made only by its first use, so the constructor has to make that use.
struct DefaultChain {
  DefaultChain() {
    if (arrow::fs::EnsureS3Initialized().ok()) options = arrow::fs::S3Options::Defaults();
  }
  DefaultChain(const DefaultChain&) = delete;
  DefaultChain& operator=(const DefaultChain&) = delete;
  ~DefaultChain() {
    options.reset();
    (void)arrow::fs::EnsureS3Finalized();
  }

  std::optional<arrow::fs::S3Options> options;
};

}  // namespace

bool HbulkAwsKeys(AwsKeys* keys) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  static const DefaultChain loaded;
  const std::optional<arrow::fs::S3Options>& chain = loaded.options;
  if (!chain) return false;
  // Each call asks the chain anew, so the keys may be renewed between two of them.
  for (keys->access = chain->GetAccessKey(); !keys->access.empty();) {
    keys->secret = chain->GetSecretKey();
    keys->session_token = chain->GetSessionToken();
    const std::string before = std::exchange(keys->access, chain->GetAccessKey());
    if (before == keys->access) return true;
  }
  return false;
}

}  // namespace hbulk
