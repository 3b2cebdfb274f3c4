#pragma once

#include "hbase/hbase_client.h"
#include "hbulk/load.h"
#include "loader/journal.h"

namespace hbulk {

// Makes a table's content appear complete or not at all. HBase cannot rename a table, so a
// temporary table is filled under another name, and a snapshot of it is cloned. Every step can be
// repeated after a crash. `hbase` and `journal` must outlive this object.
class AtomicTable {
 public:
  // With `replaces`, the clone takes the place of a table that exists; see TableSwitch.
  AtomicTable(HBaseClient& hbase, Journal& journal, TableName table, bool replaces = false)
      : hbase_(hbase), journal_(journal), table_(std::move(table)), replaces_(replaces) {}

  // Returns the temporary table, which the caller creates if need be and fills. Returns nothing if
  // an earlier run has cloned it already. Unless the table is to be replaced, fails if it exists
  // for any other reason.
  Result<std::optional<TableName>> Begin();

  // The temporary table. Valid after Begin.
  const TableName& temporary() const { return temporary_; }

  // Clones the temporary table unless that has been done, and then drops it. What a replacement
  // did goes into `summary`.
  Status Publish(const Destination& destination, LoadSummary& summary);

  // The temporary table that the journal names for the final table, unless it has been dropped.
  Result<std::optional<TableName>> Unfinished() const;

  // Drops the Unfinished table and deletes its snapshot, if they exist, after bringing back a table
  // that it has half replaced. Begin then starts afresh.
  Status Discard();

 private:
  // Whether the final table is a clone of `temporary`. Fails if another table is in the way.
  Result<bool> IsCloned(const TableName& temporary);
  Result<TableName> NameOf(const Journal::TemporaryTable& temporary) const;
  Status Clone();
  Status Replace(const Destination& destination, LoadSummary& summary);
  Status Record(Journal::TemporaryTable::Step step);

  HBaseClient& hbase_;
  Journal& journal_;
  TableName table_;
  bool replaces_;
  TableName temporary_;
  bool cloned_ = false;
};

Status TableExistsAlready(const TableName& table);

}  // namespace hbulk
