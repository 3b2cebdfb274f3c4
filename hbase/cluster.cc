#include "hbase/cluster.h"

#include "base/errors.h"

namespace hbulk {

Result<Catalog*> Cluster::catalog() const {
  if (options().thrift.empty()) {
    HB_ASSIGN(Catalog* const native, hbase());
    return native;
  }
  HB_ASSIGN(Catalog* const gateway, thrift());
  return gateway;
}

Result<HBaseClient*> Cluster::hbase() const {
  const std::lock_guard lock(mutex_);
  if (hbase_ != nullptr) return hbase_.get();
  HB_ASSIGN(const ClusterConfig* settings, config());
  if (!settings->thrift.empty()) {
    return UsageError(
        "a Thrift gateway cannot bulk load; give --method puts, or leave out --thrift");
  }
  if (settings->registry.empty() && settings->zookeeper.empty()) {
    return UsageError(
        "say where HBase is, with --conf DIR (or $HBASE_CONF_DIR) for an hbase-site.xml "
        "that names its ZooKeeper quorum, or with --zookeeper, --master or --thrift");
  }
  HB_ASSIGN(hbase_, HBaseClient::Connect(*settings));
  return hbase_.get();
}

Result<ThriftCatalog*> Cluster::thrift() const {
  const std::lock_guard lock(mutex_);
  HB_ASSIGN(const ClusterConfig* settings, config());
  if (settings->thrift.empty())
    return UsageError("Puts go through a Thrift2 gateway; give --thrift HOST:PORT");
  HB_TRY(settings->CheckThriftIsPrivateEnough());
  if (thrift_ == nullptr) thrift_ = std::make_unique<ThriftCatalog>(*settings);
  return thrift_.get();
}

}  // namespace hbulk
