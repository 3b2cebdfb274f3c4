#include "hbase/hbase_client.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/pipeline.h"
#include "base/text.h"
#include "hbase/messages.h"
#include "hbase/region_scanner.h"

namespace hbulk {
namespace {

// Collects regions from the rows of hbase:meta. A row's `regioninfo` comes before its `server`.
Status AddMetaCell(const Cell& cell, bool is_newest, std::vector<Region>& regions) {
  if (cell.qualifier == "regioninfo" && is_newest) {
    rpc::RegionInfo info;
    if (!ParseStored(cell.value, info))
      return CorruptError("hbase:meta is damaged at row {}", Quote(cell.row));
    if (info.split() || info.offline()) return {};
    regions.push_back({info.start_key(), info.end_key(), std::string(cell.row), info.id()});
  } else if (cell.qualifier == "server" && !regions.empty() && regions.back().name == cell.row) {
    Region& region = regions.back();
    region.first_opened = cell.timestamp;
    if (!is_newest) return {};
    region.last_opened = cell.timestamp;
    if (const Result<Address> server = Address::Parse(cell.value, 0); server.ok())
      region.server = *server;
  }
  return {};
}

Result<std::vector<Region>> RegionsInService(const TableName& table,
                                             Result<HBaseClient::TableState> state) {
  HB_TRY(state.status());
  if (!state->exists) return NoSuchTable(table);
  if (!state->enabled) return TableIsDisabled(table);
  return std::move(state->regions);
}

// Passes each cell on only once, although an interrupted scan resumes at the start of its last row.
class ResumableSink {
 public:
  explicit ResumableSink(const CellBatchSink& sink) : sink_(sink) {}

  const std::string& last_row() const { return row_; }

  Result<bool> operator()(std::span<const Cell> cells) {
    const Cell last{row_, family_, qualifier_, timestamp_, type_};
    while (!cells.empty() && std::is_lteq(CompareKeys(cells.front(), last)))
      cells = cells.subspan(1);
    if (cells.empty()) return true;
    std::tie(row_, family_, qualifier_, timestamp_, type_) =
        std::tie(cells.back().row, cells.back().family, cells.back().qualifier,
                 cells.back().timestamp, cells.back().type);
    return sink_(cells);
  }

 private:
  const CellBatchSink& sink_;
  std::string row_;
  std::string family_;
  std::string qualifier_;
  int64_t timestamp_ = 0;
  CellType type_ = CellType::kPut;
};

}  // namespace

HBaseClient::HBaseClient(const ClusterConfig& config)
    : config_(config),
      rpc_(config),
      registry_(config.registry.empty() ? MakeZooKeeperRegistry(config)
                                        : MakeRpcRegistry(config, rpc_)),
      master_(config, *registry_, rpc_) {}

Result<std::unique_ptr<HBaseClient>> HBaseClient::Connect(const ClusterConfig& config) {
  std::unique_ptr<HBaseClient> client(new HBaseClient(config));
  const auto ask = [&] { return client->registry_->ClusterId(); };
  HB_ASSIGN(client->cluster_id_, Retry(config.timeout, ask, /*has_answered=*/false));
  return client;
}

Result<std::optional<TableDescriptor>> HBaseClient::Describe(const TableName& table) {
  return master_.Describe(table);
}

Status HBaseClient::Create(const TableDescriptor& table, std::span<const std::string> splits) {
  if (Status created = master_.CreateTable(table, splits);
      created.code() != Status::Code::kNotFound)
    return created;
  HB_TRY(master_.CreateNamespaceIfMissing(table.name.name_space));
  return master_.CreateTable(table, splits);
}

Status HBaseClient::Drop(const TableName& table) {
  HB_ASSIGN(const TableState state, State(table));
  if (state.enabled) HB_TRY(master_.DisableTable(table));
  const Status deleted = state.exists ? master_.DeleteTable(table) : Status();
  return deleted.code() == Status::Code::kNotFound ? Status() : deleted;
}

// In hbase:meta, a table's own row is its name, and a region's is "table,start key,id". Rows there
// sort by table first, and a space sorts before any character of a name, so "NAME ,," ends the
// scan.
Result<HBaseClient::TableState> HBaseClient::ReadState(const TableName& table, size_t max_regions) {
  const std::string name = table.ToString();
  Region meta{.name = "hbase:meta,,1"};
  HB_ASSIGN(meta.server, registry_->MetaServer());
  if (name == "hbase:meta") return TableState{true, true, 0, {meta}};
  const TableScan scan{.start_row = name,
                       .stop_row = name + " ,,",
                       .columns = {{"info"}, {"table"}},
                       .versions = UINT32_MAX,
                       .rows_per_call = max_regions == 1 ? 4U : 10000U};
  TableState state;
  std::string_view condition;
  std::string last_column;
  const auto collect = [&](std::span<const Cell> cells) -> Result<bool> {
    for (const Cell& cell : cells) {
      std::string column = StrFormat("{}:{}:{}", cell.family, cell.qualifier, cell.row);
      const bool is_newest = column != last_column;
      last_column = std::move(column);
      if (cell.row == name && cell.qualifier == "state" && is_newest) {
        state.exists = true;
        state.changed_at = cell.timestamp;
        // A protobuf of one field: 0 enabled, 1 disabled, 2 disabling, 3 enabling.
        state.enabled = cell.value.ends_with('\0');
        condition = state.enabled || cell.value.ends_with('\1')
                        ? ""
                        : "still being created, enabled or disabled";
      } else if (cell.family == "info") {
        HB_TRY(AddMetaCell(cell, is_newest, state.regions));
      }
    }
    return state.regions.size() <= max_regions;
  };
  HB_ASSIGN(const bool whole, ScanRegion(rpc_, meta, scan, collect));
  if (!condition.empty()) return UnavailableError("the table {} is {}", name, condition);
  if (state.enabled && whole) HB_TRY(CheckChain(table, state.regions));
  return state;
}

Result<HBaseClient::TableState> HBaseClient::State(const TableName& table) {
  return Retry(config_.timeout, [&] { return ReadState(table, SIZE_MAX); });
}

Result<bool> HBaseClient::IsEnabled(const TableName& table) {
  HB_ASSIGN(const TableState state, Retry(config_.timeout, [&] { return ReadState(table, 1); }));
  return state.enabled;
}

Result<std::vector<Region>> HBaseClient::Regions(const TableName& table) {
  return RegionsInService(table, State(table));
}

Result<std::vector<RegionLoad>> HBaseClient::RegionLoads(const TableName& table) {
  return Retry(config_.timeout, [&] { return ReadRegionLoads(table); });
}

Result<std::vector<RegionLoad>> HBaseClient::ReadRegionLoads(const TableName& table) {
  constexpr size_t kServersAtOnce = 16;
  HB_ASSIGN(const TableState state, ReadState(table, SIZE_MAX));
  std::vector<RegionLoad> loads;
  if (!state.enabled) return loads;
  std::vector<Address> servers;
  for (const Region& region : state.regions) {
    HB_ASSIGN(const Address server, ServerOf(region));
    if (!std::ranges::contains(servers, server)) servers.push_back(server);
  }
  rpc::RegionLoadRequest request;
  Fill(table, *request.mutable_table());
  std::vector<rpc::RegionLoadResponse> replies(servers.size());
  HB_TRY(ParallelFor(kServersAtOnce, servers.size(), [&](size_t i) {
    return rpc_.Call(servers[i], {"AdminService", "GetRegionLoad"}, request, replies[i]);
  }));
  std::map<std::string, const rpc::RegionLoadResponse::Load*> by_name;
  for (const rpc::RegionLoadResponse& reply : replies) {
    for (const auto& load : reply.loads()) by_name[load.region().name()] = &load;
  }
  for (const Region& region : state.regions) {
    const rpc::RegionLoadResponse::Load* const load = by_name[region.name];
    if (load == nullptr)
      return UnavailableError("the region {} is not open on its server", Quote(region.name));
    loads.push_back({region.name, region.start_key, ServerOf(region)->ToString(), load->files(),
                     load->stored_mb() * kMiB, load->uncompressed_mb() * kMiB,
                     load->memstore_mb() * kMiB, load->locality(), load->reads(), load->writes()});
  }
  return loads;
}

Result<std::vector<Region>> HBaseClient::CachedRegions(const TableName& table, bool refresh) {
  const std::lock_guard lock(cache_mutex_);
  std::vector<Region>& regions = cache_[table.ToString()];
  if (refresh || regions.empty()) {
    HB_ASSIGN(regions, Regions(table));
  }
  return regions;
}

Status HBaseClient::Scan(const TableName& table, const TableScan& scan, const CellBatchSink& sink) {
  ResumableSink resumable(sink);
  TableScan rest = scan;
  bool stale = false;
  for (Backoff backoff(config_.timeout);;) {
    HB_ASSIGN(const std::vector<Region> regions, CachedRegions(table, std::exchange(stale, true)));
    const std::string started_at = rest.start_row;
    Result<bool> go_on = true;
    for (const Region& region : regions) {
      if (!region.end_key.empty() && region.end_key <= rest.start_row) continue;
      if (!rest.stop_row.empty() && rest.stop_row <= rest.start_row) break;
      go_on = ScanRegion(rpc_, region, rest, std::ref(resumable));
      if (!go_on.ok() || !*go_on) break;
      rest.start_row = region.end_key;
    }
    if (!IsTransient(go_on.status())) return go_on.status();
    rest.start_row = std::max(rest.start_row, resumable.last_row());
    if (rest.start_row != started_at) backoff = Backoff(config_.timeout);
    if (!backoff.Wait()) return go_on.status();
  }
}

// Any region's server would do, but the call must name one.
template <typename Request>
Status HBaseClient::CallFirstRegion(const TableName& table, std::string_view method,
                                    Request& request, RpcClient::Message& reply) {
  return Retry(config_.timeout, [&]() -> Status {
    HB_ASSIGN(const std::vector<Region> regions, RegionsInService(table, ReadState(table, 1)));
    HB_ASSIGN(const Address server, ServerOf(regions.front()));
    Fill(regions.front(), *request.mutable_region());
    return rpc_.Call(server, {"ClientService", method}, request, reply);
  });
}

Result<std::string> HBaseClient::PrepareBulkLoad(const TableName& table) {
  rpc::PrepareBulkLoadRequest request;
  Fill(table, *request.mutable_table());
  rpc::BulkToken reply;
  HB_TRY(CallFirstRegion(table, "PrepareBulkLoad", request, reply));
  return reply.token();
}

Result<bool> HBaseClient::BulkLoad(const Region& region, std::span<const FamilyFile> files,
                                   const std::string& token,
                                   const std::optional<DelegationToken>& delegation,
                                   bool replicate) {
  HB_ASSIGN(const Address server, ServerOf(region));
  rpc::BulkLoadRequest request;
  Fill(region, *request.mutable_region());
  // A server may copy the bytes twice, and its link to the store is shared by several calls.
  constexpr uint64_t kBytesCopiedEachSecond = 2 * kMiB;
  uint64_t bytes_to_copy = 0;
  for (const FamilyFile& file : files) {
    bytes_to_copy += file.bytes_to_copy;
    rpc::BulkLoadRequest::File& entry = *request.add_files();
    entry.set_family(file.family);
    entry.set_path(file.uri);
  }
  request.set_assign_sequence_id(true);
  if (!token.empty()) request.set_token(token);
  request.set_replicate(replicate);
  if (delegation) {
    const auto& [identifier, password, kind, service] = *delegation;
    rpc::BulkLoadRequest::DelegationToken& message = *request.mutable_delegation();
    message.set_identifier(identifier);
    message.set_password(password);
    message.set_kind(kind);
    message.set_service(service);
  }
  rpc::BulkLoadResponse reply;
  const std::chrono::seconds copying(bytes_to_copy / kBytesCopiedEachSecond);
  HB_TRY(rpc_.Call(server, {"ClientService", "BulkLoadHFile", copying}, request, reply));
  return reply.loaded();
}

Status HBaseClient::CleanupBulkLoad(const TableName& table, const std::string& token) {
  rpc::BulkToken request;
  request.set_token(token);
  rpc::Empty reply;
  return CallFirstRegion(table, "CleanupBulkLoad", request, reply);
}

}  // namespace hbulk
