#pragma once

#include <optional>

#include "hbase/hbase_client.h"
#include "hbulk/load.h"

namespace hbulk {

// Puts the content of a temporary table in the place of a table that exists. HBase can neither
// rename a table nor restore another table's snapshot over it, so the steps are:
//
//   1. snapshot the temporary table, as TEMPORARY_new
//   2. disable the table, and snapshot it, as TEMPORARY_old
//   3. delete the table, and clone TEMPORARY_new under its name
//
// The two snapshots are all the state that there is. So any later run, on any machine, can bring
// back a table that a killed run left disabled or missing.
class TableSwitch {
 public:
  // `hbase` must outlive this object.
  TableSwitch(HBaseClient& hbase, TableName table, TableName temporary)
      : hbase_(hbase), table_(std::move(table)), temporary_(std::move(temporary)) {}

  // The last switch of `table` that has begun and is not cleaned up, if any.
  static Result<std::optional<TableSwitch>> FindUnfinished(HBaseClient& hbase,
                                                           const TableName& table);

  // Returns the seconds for which the table was out of service. After a failure the table is as it
  // was, unless the error is kPartial; the message then says how to bring the table back.
  Result<double> Run(const std::function<void(std::string_view)>& warn);

  // Removes what the switch has made. After a complete switch, that includes the temporary table,
  // and the old content stays. After any other, the old table is first brought back into service.
  Status CleanUp();

  // Deletes the snapshots of the table's replaced contents, but for the newest `keep`.
  Status KeepOldContents(uint32_t keep);

  const TableName& temporary() const { return temporary_; }
  std::string old_snapshot() const;
  std::string new_snapshot() const;

  // The commands for HBase's shell that do what CleanUp would.
  std::string WayBack() const;

 private:
  TableName trial_table() const;
  Status Prepare();
  Status Exchange();
  Result<bool> BringBack();

  HBaseClient& hbase_;
  TableName table_;
  TableName temporary_;
};

}  // namespace hbulk
