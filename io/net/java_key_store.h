// Java's own format of key stores, JKS. Integers are big-endian, and a text has its size before it
// in two bytes:
//
//   store:        FE ED FE ED | u32 version, 2 | u32 count | entry... | digest
//   entry:        u32 1 | alias | u64 time | u32 size | encrypted key | u32 count | certificate...
//             or: u32 2 | alias | u64 time | certificate
//   certificate:  type | u32 size | DER
#pragma once

#include <string>
#include <string_view>

#include "hbulk/status.h"

namespace hbulk {

inline bool IsJavaKeyStore(std::string_view bytes) { return bytes.starts_with("\xFE\xED\xFE\xED"); }

// Returns, as PEM, the certificates that Java trusts if it takes the store for a trust store. They
// are not encrypted, so no password is needed.
Result<std::string> TrustedCertificatesOf(std::string_view store);

}  // namespace hbulk
