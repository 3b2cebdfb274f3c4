#include "io/data_node_chooser.h"

#include "base/errors.h"
#include "base/path.h"
#include "io/net/channel.h"

namespace hbulk {
namespace {

// A NameNode takes 64 KiB of request, which this many addresses leave room in.
constexpr size_t kMaxExcluded = 2000;

}  // namespace

std::string DataNodeOf(const std::string& url) {
  const Result<Address> node = Address::Parse(Path(url).authority(), 80);
  return node.ok() ? LookUp(node->host, HostForm::kNumeric) : "";
}

Result<HttpReply> DataNodeChooser::Ask(const Request& request, const std::string& host,
                                       const DataNodes& failed) {
  const std::string wanted = host.empty() ? "" : LookUp(host, HostForm::kNumeric);
  while (!wanted.empty() && !failed.contains(wanted)) {
    std::unique_lock lock(mutex_);
    DataNodes others = known_;
    lock.unlock();
    others.erase(wanted);
    HB_ASSIGN(HttpReply reply, request(others));
    if (reply.location.empty() && others == failed) return reply;
    if (reply.location.empty()) break;  // Perhaps no DataNode is left.
    const std::string node = DataNodeOf(reply.location);
    // A gateway, and the NameNode of an old Hadoop, pay no heed to the exclusions.
    const bool is_final = node == wanted || others.contains(node);
    lock.lock();
    if (known_.size() >= kMaxExcluded && !is_final) break;
    known_.insert(node);
    if (is_final && !failed.contains(node)) return reply;
    if (is_final) break;
  }
  return request(failed);
}

}  // namespace hbulk
