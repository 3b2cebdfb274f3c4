#pragma once

#include <string>

#include "hbulk/status.h"

namespace hbulk {

// None of these may reach a message or a file. A request with no access key goes unsigned.
struct AwsKeys {
  std::string access;
  std::string secret;
  std::string session_token;
};

// Asks the default chain of AWS's SDK: profiles, web identity, and a container's or an instance's
// role. The chain renews keys that are about to expire. Thread-safe.
Result<AwsKeys> KeysOfDefaultChain();

// The one function of module/, a shared library that is loaded on first use. It returns false if
// the chain has no keys.
extern "C" [[gnu::visibility("default")]] bool HbulkAwsKeys(AwsKeys* keys);

}  // namespace hbulk
