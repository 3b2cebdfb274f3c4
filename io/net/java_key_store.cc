#include "io/net/java_key_store.h"

#include <ranges>

#include "base/base64.h"
#include "base/byte_reader.h"
#include "base/errors.h"

namespace hbulk {

Result<std::string> TrustedCertificatesOf(std::string_view store) {
  constexpr uint32_t kKeyEntry = 1;
  constexpr size_t kPemLineSize = 64;
  ByteReader in(store);
  in.Bytes(4);
  const auto version = in.Big<uint32_t>();
  std::string pem;
  for (auto entries = in.Big<uint32_t>(); entries > 0 && in.ok(); --entries) {
    const bool has_key = in.Big<uint32_t>() == kKeyEntry;
    in.Bytes(in.Big<uint16_t>() + sizeof(uint64_t));
    if (has_key) in.Bytes(in.Big<uint32_t>());
    const uint32_t chain = has_key ? in.Big<uint32_t>() : 1;
    for (uint32_t i = 0; i < chain && in.ok(); ++i) {
      in.Bytes(in.Big<uint16_t>());
      Buffer text;
      AppendBase64(in.Bytes(in.Big<uint32_t>()), text);
      if (i > 0) continue;  // Of a key's chain, Java trusts only the key's own certificate.
      pem += "-----BEGIN CERTIFICATE-----\n";
      for (const auto line : std::views::chunk(text.view(), kPemLineSize))
        pem.append_range(line) += '\n';
      pem += "-----END CERTIFICATE-----\n";
    }
  }
  if (version == 2 && in.ok()) return pem;
  return InputError("this JKS store is damaged or cut short; `keytool -list` may say more");
}

}  // namespace hbulk
