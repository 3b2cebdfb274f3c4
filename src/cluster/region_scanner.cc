#include "hbulk/cluster/region_scanner.h"

#include "hbulk/base/bytes.h"
#include "hbulk/base/errors.h"
#include "hbulk/base/text.h"
#include "hbulk/cluster/messages.h"

namespace hbulk {
namespace {

constexpr RpcClient::Method kScan{"ClientService", "Scan"};

void Fill(const TableScan& scan, rpc::ScanRequest::Scan& message) {
  message.set_start_row(scan.start_row);
  message.set_stop_row(scan.stop_row);
  message.set_include_stop_row(false);
  message.set_max_versions(std::min<uint32_t>(scan.versions, INT32_MAX));
  message.set_cache_blocks(false);
  message.set_max_result_size(4 * kMiB);
  for (const TableScan::Column& wanted : scan.columns) {
    rpc::ScanRequest::Column& column = *message.add_columns();
    column.set_family(wanted.family);
    if (wanted.qualifier) column.add_qualifiers(*wanted.qualifier);
  }
  if (scan.raw) {
    rpc::Pair& attribute = *message.add_attributes();
    attribute.set_name("_raw_");
    attribute.set_value("\xFF");
  }
}

}  // namespace

Result<Address> ServerOf(const Region& region) {
  if (region.server) return *region.server;
  return UnavailableError("the region {} has no server", Quote(region.name));
}

Result<bool> ScanRegion(RpcClient& rpc, const Region& region, const TableScan& scan,
                        const CellBatchSink& sink) {
  HB_ASSIGN(const Address server, ServerOf(region));
  rpc::ScanRequest request;
  Fill(region, *request.mutable_region());
  Fill(scan, *request.mutable_scan());
  request.set_rows(scan.rows_per_call);
  request.set_takes_partial_rows(true);
  request.set_takes_heartbeats(true);
  rpc::ScanResponse response;
  std::vector<Cell> cells;
  while (true) {
    HB_TRY(rpc.Call(server, kScan, request, response));
    cells.clear();
    for (const rpc::ScanResponse::Row& row : response.rows()) {
      for (const rpc::Cell& cell : row.cells()) {
        cells.push_back({cell.row(), cell.family(), cell.qualifier(),
                         static_cast<int64_t>(cell.timestamp()), static_cast<CellType>(cell.type()),
                         cell.value()});
      }
    }
    Result<bool> go_on = sink(cells);
    if (!response.more_results() || !response.more_in_region()) return go_on;
    request.clear_region();
    request.clear_scan();
    request.set_scanner_id(response.scanner_id());
    if (go_on.ok() && *go_on && CheckInterrupt().ok()) continue;
    request.set_rows(0);
    request.set_close(true);
    // If this fails, the server drops the scanner when its lease runs out.
    (void)rpc.Call(server, kScan, request, response);
    HB_TRY(CheckInterrupt());
    return go_on;
  }
}

}  // namespace hbulk
