#pragma once

#include "hbase/hbase_client.h"
#include "loader/journal.h"

namespace hbulk {

// Makes a new table appear complete or not at all. HBase cannot rename a table, so a temporary
// table is filled under another name, and a snapshot of it is cloned. Every step can be repeated
// after a crash. `hbase` and `journal` must outlive this object.
class AtomicTable {
 public:
  AtomicTable(HBaseClient& hbase, Journal& journal, TableName table)
      : hbase_(hbase), journal_(journal), table_(std::move(table)) {}

  // The temporary table must be created with this attribute, set to its own qualifier. The clone
  // inherits it, which tells the clone from a table that somebody else has made.
  static constexpr const char* kMark = "HBULK_ATOMIC";

  // Returns the temporary table, which the caller creates if need be and fills. Returns nothing if
  // an earlier run has cloned it already. Fails if the final table exists for any other reason.
  Result<std::optional<TableName>> Begin();

  // The temporary table. Valid after Begin.
  const TableName& temporary() const { return temporary_; }

  // Clones the temporary table unless that has been done, and then drops it.
  Status Publish();

  // The temporary table that the journal names for the final table, unless it has been dropped.
  Result<std::optional<TableName>> Unfinished() const;

  // Drops the Unfinished table and deletes its snapshot, if they exist. Begin then starts afresh.
  Status Discard();

 private:
  // Whether the final table exists. Fails if it exists but is not a clone of `temporary`.
  Result<bool> IsCloned(std::string_view temporary);
  Result<TableName> NameOf(const Journal::TemporaryTable& temporary) const;
  Status Clone();
  Status Record(Journal::TemporaryTable::Step step);

  HBaseClient& hbase_;
  Journal& journal_;
  TableName table_;
  TableName temporary_;
  bool cloned_ = false;
};

Status TableExistsAlready(const TableName& table);

}  // namespace hbulk
