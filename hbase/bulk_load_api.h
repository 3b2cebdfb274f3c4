#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hbase/catalog.h"
#include "io/file_system.h"

namespace hbulk {

// The calls that the loader makes to HBase. HBaseClient implements them, and so does the tests'
// fake region server. Thread-safe.
class BulkLoadApi {
 public:
  // What hbase:meta says of a table.
  struct TableState {
    bool exists = false;
    bool enabled = false;
    int64_t changed_at = 0;       // When it was last created, enabled or disabled.
    std::vector<Region> regions;  // If enabled: in order, covering every row.
  };

  struct FamilyFile {
    std::string family;
    std::string uri;             // As region servers can open it.
    uint64_t bytes_to_copy = 0;  // The call gets more time for what the server must copy.
  };

  virtual ~BulkLoadApi() = default;

  virtual const std::string& cluster_id() const = 0;

  // The limit for one call, and for waiting out a transient failure.
  virtual std::chrono::milliseconds timeout() const = 0;

  // Waits while the table is being created, enabled or disabled.
  virtual Result<TableState> State(const TableName& table) = 0;

  // Makes one attempt, with the errors of RpcClient::Call. False means that the server failed
  // somewhere between checking the files and opening the last one; FenceCall finds out where.
  // The token may be empty.
  virtual Result<bool> BulkLoad(const Region& region, std::span<const FamilyFile> files,
                                const std::string& token,
                                const std::optional<DelegationToken>& delegation,
                                bool replicate) = 0;

  // Deletes the token's directory, with whatever files a failed call left in it.
  virtual Status CleanupBulkLoad(const TableName& table, const std::string& token) = 0;

  virtual Status Scan(const TableName& table, const TableScan& scan, const CellBatchSink& sink) = 0;
};

}  // namespace hbulk
