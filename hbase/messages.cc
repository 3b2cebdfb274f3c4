#include "hbase/messages.h"

#include "base/errors.h"

namespace hbulk {

Result<Address> AddressOf(const rpc::ServerName& server, std::string_view role) {
  if (server.host().empty() || server.port() > UINT16_MAX) {
    return UnavailableError("the cluster has no {} at the moment", role);
  }
  return Address{server.host(), static_cast<uint16_t>(server.port())};
}

void Fill(const Region& region, rpc::RegionSpecifier& message) {
  message.set_kind(1);
  message.set_name(region.name);
}

}  // namespace hbulk
