#include "hbase/thrift/thrift_catalog.h"

#include <algorithm>

#include "Gateway.h"
#include "base/bytes.h"
#include "base/errors.h"
#include "io/net/retry.h"

namespace hbulk {
namespace {

using Client = thrift::GatewayClient;

// A framed gateway takes 2 MB at most, unless it is configured otherwise.
constexpr size_t kMaxRequestBytes = kMiB;
constexpr size_t kBytesPerValue = 48;

thrift::TableName NameOf(const TableName& table) {
  thrift::TableName name;
  name.name_space = table.name_space;
  name.qualifier = table.qualifier;
  return name;
}

thrift::Scan ScanOf(const TableScan& scan) {
  thrift::Scan request;
  request.start_row = scan.start_row;
  request.stop_row = scan.stop_row;
  request.caching = static_cast<int32_t>(std::min<uint32_t>(scan.rows_per_call, 1000));
  request.max_versions = static_cast<int32_t>(std::min<uint32_t>(scan.versions, INT32_MAX));
  request.cells_per_result = 1000;
  if (scan.raw) request.attributes["_raw_"] = "\xFF";
  for (const TableScan::Column& wanted : scan.columns) {
    thrift::Column& column = request.columns.emplace_back();
    column.family = wanted.family;
    if (wanted.qualifier) column.__set_qualifier(*wanted.qualifier);
    request.__isset.columns = true;
  }
  return request;
}

thrift::Delete DeleteOf(const Cell& marker) {
  using enum CellType;
  constexpr std::array kKinds = {kDelete, kDeleteColumn, kDeleteFamily, kDeleteFamilyVersion};
  thrift::Delete request;
  request.row = marker.row;
  request.kind = static_cast<int32_t>(std::ranges::find(kKinds, marker.type) - kKinds.begin());
  thrift::Column& column = request.columns.emplace_back();
  column.family = marker.family;
  if (!IsFamilyMarker(marker.type)) column.__set_qualifier(std::string(marker.qualifier));
  column.__set_timestamp(marker.timestamp);
  return request;
}

void AddPut(const Cell& cell, std::vector<thrift::Row>& puts) {
  if (puts.empty() || puts.back().row != cell.row) puts.emplace_back().row = cell.row;
  thrift::Value& value = puts.back().values.emplace_back();
  value.family = cell.family;
  value.qualifier = cell.qualifier;
  value.value = cell.value;
  value.__set_timestamp(cell.timestamp);
}

}  // namespace

Result<ThriftConnection> ThriftCatalog::TakeConnection() {
  std::unique_lock lock(mutex_);
  while (!idle_.empty()) {
    ThriftConnection connection = std::move(idle_.back());
    idle_.pop_back();
    if (!connection.IsStale()) return connection;
  }
  const Address& server = config_.thrift[next_server_++ % config_.thrift.size()];
  lock.unlock();
  return ThriftConnection::Open(config_, server);
}

void ThriftCatalog::KeepConnection(ThriftConnection connection) {
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(connection));
}

Status ThriftCatalog::RunOnce(const Call& call) {
  HB_ASSIGN(ThriftConnection connection, TakeConnection());
  // A gateway that expects Kerberos, or frames, just stays silent.
  HB_TRY(connection.Run(
      call, has_answered_ ? config_.timeout : std::min(config_.timeout, kConnectTimeout)));
  has_answered_ = true;
  KeepConnection(std::move(connection));
  return {};
}

Status ThriftCatalog::Run(const Call& call) {
  return Retry(config_.timeout, [&] { return RunOnce(call); }, has_answered_);
}

Result<std::optional<TableDescriptor>> ThriftCatalog::Describe(const TableName& table) {
  std::optional<thrift::Table> reply;
  HB_TRY(Run([&](Client& client) {
    if (client.tableExists(NameOf(table)))
      client.getTableDescriptor(reply.emplace(), NameOf(table));
  }));
  if (!reply) return std::nullopt;
  TableDescriptor descriptor{table, {reply->attributes}};
  for (thrift::Family& family : reply->families) {
    family.attributes.merge(family.configuration);
    descriptor.families[family.name] = {family.attributes};
  }
  return descriptor;
}

Result<std::vector<Region>> ThriftCatalog::Regions(const TableName& table) {
  Status unusable;
  HB_TRY(Run([&](Client& client) {
    if (!client.tableExists(NameOf(table))) {
      unusable = NoSuchTable(table);
    } else if (!client.isTableEnabled(NameOf(table))) {
      unusable = TableIsDisabled(table);
    }
  }));
  HB_TRY(unusable);
  return Retry(config_.timeout, [&]() -> Result<std::vector<Region>> {
    std::vector<thrift::RegionLocation> locations;
    HB_TRY(RunOnce(
        [&](Client& client) { client.getAllRegionLocations(locations, table.ToString()); }));
    std::vector<Region> regions;
    for (const thrift::RegionLocation& location : locations) {
      const thrift::RegionInfo& info = location.info;
      if (!info.split && !info.offline && info.replica_id == 0)
        regions.push_back({info.start_key, info.end_key});
    }
    HB_TRY(CheckChain(table, regions));
    return regions;
  });
}

Status ThriftCatalog::CheckCanCreate() const {
  if (!config_.thrift_framed) return {};
  return UnsupportedError(
      "a framed Thrift gateway garbles a new table's split keys and settings; create the table in "
      "HBase's shell, or through a gateway without frames");
}

Status ThriftCatalog::Create(const TableDescriptor& table, std::span<const std::string> splits) {
  HB_TRY(CheckCanCreate());
  HB_TRY(Run([&](Client& client) {
    thrift::NameSpace wanted;
    wanted.name = table.name.name_space;
    std::vector<thrift::NameSpace> present;
    client.listNamespaceDescriptors(present);
    if (wanted.name != "default" &&
        !std::ranges::contains(present, wanted.name, &thrift::NameSpace::name)) {
      client.createNamespace(wanted);
    }
  }));
  thrift::Table request;
  request.name = NameOf(table.name);
  request.attributes = table.attributes.values;
  for (const auto& [name, attributes] : table.families) {
    thrift::Family& family = request.families.emplace_back();
    family.name = name;
    for (const auto& [key, value] : attributes.values) {
      (Attributes::IsConfiguration(key) ? family.configuration : family.attributes)[key] = value;
    }
  }
  return RunOnce(
      [&](Client& client) { client.createTable(request, {splits.begin(), splits.end()}); });
}

Status ThriftCatalog::Drop(const TableName& table) {
  return Run([&](Client& client) {
    if (!client.tableExists(NameOf(table))) return;
    if (client.isTableEnabled(NameOf(table))) client.disableTable(NameOf(table));
    client.deleteTable(NameOf(table));
  });
}

// A scanner lives in one gateway, so all of a scan uses one connection.
Status ThriftCatalog::Scan(const TableName& table, const TableScan& scan,
                           const CellBatchSink& sink) {
  HB_TRY(Regions(table).status());
  if (!scan.stop_row.empty() && scan.stop_row <= scan.start_row) return {};
  HB_ASSIGN(ThriftConnection connection, TakeConnection());
  const thrift::Scan request = ScanOf(scan);
  int32_t scanner = 0;
  HB_TRY(connection.Run(
      [&](Client& client) { scanner = client.openScanner(table.ToString(), request); },
      config_.timeout));
  Result<bool> go_on = true;
  std::vector<thrift::Row> rows;
  std::vector<Cell> cells;
  while (go_on.ok() && *go_on && CheckInterrupt().ok()) {
    HB_TRY(connection.Run(
        [&](Client& client) { client.getScannerRows(rows, scanner, request.caching); },
        config_.timeout));
    if (rows.empty()) break;
    cells.clear();
    for (const thrift::Row& row : rows) {
      for (const thrift::Value& value : row.values) {
        const CellType type =
            value.__isset.type ? static_cast<CellType>(value.type) : CellType::kPut;
        cells.push_back(
            {row.row, value.family, value.qualifier, value.timestamp, type, value.value});
      }
    }
    go_on = sink(cells);
  }
  HB_TRY(connection.Run([&](Client& client) { client.closeScanner(scanner); }, config_.timeout));
  KeepConnection(std::move(connection));
  HB_TRY(CheckInterrupt());
  return go_on.status();
}

Status ThriftCatalog::Write(const TableName& table, std::span<const Cell> cells) {
  while (!cells.empty()) {
    std::vector<thrift::Row> puts;
    std::vector<thrift::Delete> deletes;
    for (size_t bytes = 0; !cells.empty(); cells = cells.subspan(1)) {
      const Cell& cell = cells.front();
      const size_t size = kBytesPerValue + cell.row.size() + cell.family.size() +
                          cell.qualifier.size() + cell.value.size();
      if (bytes > 0 && bytes + size > kMaxRequestBytes) break;
      bytes += size;
      cell.type == CellType::kPut ? AddPut(cell, puts) : deletes.push_back(DeleteOf(cell));
    }
    std::vector<thrift::Delete> failed;
    HB_TRY(Run([&](Client& client) {
      if (!puts.empty()) client.putMultiple(table.ToString(), puts);
      if (!deletes.empty()) client.deleteMultiple(failed, table.ToString(), deletes);
    }));
    if (!failed.empty()) return IoError("the gateway did not apply {} deletes", failed.size());
  }
  return {};
}

}  // namespace hbulk
