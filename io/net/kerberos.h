#pragma once

#include <mutex>
#include <string>

#include "hbulk/status.h"

namespace hbulk {

// The user's Kerberos tickets: those from kinit, or else ones that a keytab gives and renews, in a
// cache that lives in this process alone. Thread-safe.
class Kerberos {
 public:
  // An empty `principal` means the first one in the keytab.
  Kerberos(std::string keytab, std::string principal);

  // Call before each authentication. Makes sure of a ticket that has not expired, points this
  // thread's GSSAPI at it, and returns its principal.
  Result<std::string> Use();

 private:
  std::string keytab_;
  std::string principal_;
  std::string cache_;
  std::mutex mutex_;
};

}  // namespace hbulk
