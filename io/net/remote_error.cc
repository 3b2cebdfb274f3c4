#include "io/net/remote_error.h"

#include <algorithm>
#include <array>

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

constexpr auto kPassingTroubles = std::to_array<std::string_view>({
    "CallDropped",
    "CallQueueTooBig",
    "LeaseException",
    "MasterNotRunning",
    "MasterStopped",
    "NotServingRegion",
    "PleaseHold",
    "RegionMoved",
    "RegionOpening",
    "RegionServerAborted",
    "RegionServerStopped",
    "RegionTooBusy",
    "Retriable",
    "RpcThrottling",
    "SafeMode",
    "ScannerReset",
    "ServerNotRunningYet",
    "ServerTooBusy",
    "Standby",
    "UnknownScanner",
});

std::string CureFor(std::string_view text) {
  if (text.contains("Authentication is required")) {
    return "; this cluster needs Kerberos, so name its site files with --conf";
  }
  const size_t action = text.find("action=");
  if (!text.contains("Insufficient permissions") || action == std::string_view::npos) return "";
  const std::string_view letter = text.substr(action + 7, 1);
  return StrFormat("; ask an administrator for the grant '{}' on it", letter);
}

}  // namespace

Status RemoteError(std::string_view class_name, std::string_view text) {
  const std::string_view name = class_name.substr(class_name.rfind('.') + 1);
  text = text.substr(0, std::min<size_t>(text.find("\n\tat "), 600));
  if (text.starts_with(class_name))
    text.remove_prefix(std::min(text.size(), class_name.size() + 1));
  Status::Code code = Status::Code::kIo;
  if (std::ranges::any_of(kPassingTroubles,
                          [&](std::string_view start) { return name.starts_with(start); })) {
    code = Status::Code::kUnavailable;
  } else if (name.ends_with("NotFoundException") || name.ends_with("DoesNotExistException")) {
    code = Status::Code::kNotFound;
  } else if (name.ends_with("ExistsException") || name.ends_with("ExistException")) {
    code = Status::Code::kExists;
  } else if (name.starts_with("AccessDenied") || text.contains("AccessDenied")) {
    code = Status::Code::kDenied;  // A gateway wraps it in another exception.
  }
  return {code, StrFormat("{} ({}){}", Trim(text), name, CureFor(text))};
}

}  // namespace hbulk
