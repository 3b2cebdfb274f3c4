#pragma once

#include "hbase/hbase_client.h"
#include "loader/journal.h"

namespace hbulk {

// Makes a new table appear complete or not at all. HBase cannot rename a table, so an understudy is
// filled under another name, and a snapshot of it is cloned. Every step can be taken again after a
// crash. The arguments must outlive it.
class AtomicTable {
 public:
  AtomicTable(HBaseClient& hbase, Journal& journal, TableName table)
      : hbase_(hbase), journal_(journal), table_(std::move(table)) {}

  // The understudy must be created with this attribute, set to its own qualifier. The clone
  // inherits it, which tells the clone from a table that somebody else has made.
  static constexpr const char* kMark = "HBULK_ATOMIC";

  // Returns the table to create, if need be, and fill; or nothing if an earlier run got as far as
  // the clone. Fails if the table exists for any other reason.
  Result<std::optional<TableName>> Begin();

  const TableName& understudy() const { return understudy_; }  // After Begin.

  // Clones the understudy unless that has been done, and removes it.
  Status Publish();

  // The understudy that the journal has for the table, unless it has been removed.
  Result<std::optional<TableName>> Unfinished() const;

  // Removes that understudy and its snapshot, if there is one. Begin then starts afresh.
  Status Discard();

 private:
  // False if there is no such table. Fails if there is, but not as a clone of `understudy`.
  Result<bool> IsCloned(std::string_view understudy);
  Result<TableName> NameOf(const Journal::TemporaryTable& understudy) const;
  Status Clone();
  Status Record(Journal::TemporaryTable::Step step);

  HBaseClient& hbase_;
  Journal& journal_;
  TableName table_;
  TableName understudy_;
  bool cloned_ = false;
};

Status TableExistsAlready(const TableName& table);

}  // namespace hbulk
